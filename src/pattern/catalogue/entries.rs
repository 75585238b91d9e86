//! The objects of the catalogue. `tests/suite/catalogue.rs` tests what each description claims.

use super::Category::{
    Eater, Gun, Methuselah, Oscillator, Puffer, Reflector, Spaceship, StillLife,
};
use super::Cells::{Apgcode, Picture, Wechsler};
use super::{CatalogueEntry, entry};

/// In the order of their categories. Users' scripts depend on each entry's phase and orientation.
pub(crate) const ENTRIES: &[CatalogueEntry] = &[
    entry(StillLife, "block", "still life", Picture("OO OO")),
    entry(StillLife, "beehive", "still life", Picture(".OO. O..O .OO.")),
    entry(StillLife, "loaf", "still life", Picture(".OO. O..O .O.O ..O.")),
    entry(StillLife, "boat", "still life", Picture("OO. O.O .O.")),
    entry(StillLife, "tub", "still life", Picture(".O. O.O .O.")),
    entry(StillLife, "pond", "still life", Picture(".OO. O..O O..O .OO.")),
    entry(StillLife, "ship", "still life", Apgcode("xs6_356")),
    entry(StillLife, "barge", "still life", Apgcode("xs6_25a4")),
    entry(StillLife, "long-boat", "still life", Apgcode("xs7_25ac")),
    entry(StillLife, "mango", "still life", Apgcode("xs8_69ic")),
    entry(StillLife, "snake", "still life", Apgcode("xs6_bd")),
    entry(StillLife, "aircraft-carrier", "still life", Apgcode("xs6_39c")),
    entry(StillLife, "integral-sign", "still life", Apgcode("xs9_31ego")),
    entry(StillLife, "hat", "still life", Apgcode("xs9_4aar")),
    entry(StillLife, "ship-tie", "still life", Apgcode("xs12_g8o653z11")),
    entry(StillLife, "half-bakery", "still life", Apgcode("xs14_g88m952z121")),
    entry(StillLife, "paperclip", "still life", Apgcode("xs14_69bqic")),
    entry(Eater, "eater", "eats a glider flying north-west", Apgcode("xs7_178c"))
        .or(&["eater-1", "fishhook"]),
    entry(
        Eater,
        "eater-2",
        "eats gliders flying south-west, on 4 lanes",
        Apgcode("xs19_4aar0rbzx121"),
    )
    .called("eater 2"),
    entry(
        Eater,
        "eater-3",
        "eats a glider flying south-east",
        Apgcode("xs31_6952gg2u08k8z064k5421zw121"),
    )
    .called("eater 3"),
    entry(
        Eater,
        "eater-5",
        "eats gliders flying south-east or north-east",
        Apgcode("xs12_08ka23zcc"),
    )
    .called("eater 5"),
    entry(
        Eater,
        "sidesnagger",
        "eats gliders flying north-east or north-west",
        Apgcode("xs20_ck8x33zy02596x33"),
    )
    .called("sidesnagger"),
    entry(
        Reflector,
        "snark",
        "stable, turns a glider flying north-west by 90°",
        Apgcode("xs49_wc9b88gy9o8zg88mlldxooy3321z11074zy5c453"),
    )
    .called("Snark"),
    entry(
        Reflector,
        "boojum",
        "stable, turns a glider flying north-west by 180°",
        Apgcode("xs60_y9252z4s0gy033yhoge2zgg11y033yso8z1km0mmycooyc321zw343zzyp33"),
    )
    .called("boojum reflector")
    .or(&["boojum-reflector"]),
    entry(
        Reflector,
        "rectifier",
        "stable, turns a glider flying south-east by 180°",
        Apgcode("xs59_y6696zzz0g8oyc33z23yoo4k8w8ozy58e13yepggmi870bdzyt6246"),
    )
    .called("rectifier"),
    entry(
        Reflector,
        "p4-bumper",
        "period 4, turns a glider flying north-west by 90°",
        Apgcode("xp4_64k8wc871y1ok46zx1rox8kic"),
    )
    .called("p4 bumper"),
    entry(
        Reflector,
        "p8-bouncer",
        "period 8, turns a glider flying south-east by 90°",
        Apgcode("xp8_33w6a4zc453y03bg2kgzy811"),
    )
    .called("p8 bouncer"),
    entry(
        Reflector,
        "buckaroo",
        "period 30, turns a glider flying south-west by 90°",
        Apgcode("xp30_oox8k2s3zy3103y531e8"),
    )
    .called("buckaroo"),
    entry(Oscillator, "blinker", "oscillator of period 2", Picture("OOO")),
    entry(Oscillator, "toad", "oscillator of period 2", Picture(".OOO OOO.")),
    entry(Oscillator, "beacon", "oscillator of period 2", Picture("OO.. OO.. ..OO ..OO")),
    entry(Oscillator, "clock", "oscillator of period 2", Apgcode("xp2_2a54")),
    entry(Oscillator, "phoenix", "oscillator of period 2", Apgcode("xp2_882030kgz010602"))
        .called("phoenix 1"),
    entry(
        Oscillator,
        "pulsar",
        "oscillator of period 3",
        Picture(
            "..OOO...OOO.. . O....O.O....O O....O.O....O O....O.O....O ..OOO...OOO.. . \
         ..OOO...OOO.. O....O.O....O O....O.O....O O....O.O....O . ..OOO...OOO..",
        ),
    ),
    entry(Oscillator, "caterer", "oscillator of period 3", Apgcode("xp3_4hh186z07")),
    entry(Oscillator, "jam", "oscillator of period 3", Apgcode("xp3_695qc8zx33")),
    entry(Oscillator, "mold", "oscillator of period 4", Apgcode("xp4_37bkic")),
    entry(
        Oscillator,
        "pinwheel",
        "oscillator of period 4",
        Apgcode("xp4_gg0g88bbgz11078c9a7066zy033"),
    )
    .called("pinwheel"),
    entry(Oscillator, "octagon-2", "oscillator of period 5", Apgcode("xp5_idiidiz01w1"))
        .or(&["octagon-ii"]),
    entry(Oscillator, "fumarole", "oscillator of period 5", Apgcode("xp5_3pmwmp3zx11"))
        .called("fumarole"),
    entry(Oscillator, "unix", "oscillator of period 6", Apgcode("xp6_ccb7w66z066")),
    entry(
        Oscillator,
        "burloaferimeter",
        "oscillator of period 7",
        Apgcode("xp7_0g88b5oz1255kk3033zy011"),
    )
    .called("burloaferimeter"),
    entry(Oscillator, "figure-eight", "oscillator of period 8", Apgcode("xp8_gk2gb3z11"))
        .or(&["figure-8"]),
    entry(Oscillator, "koks-galaxy", "oscillator of period 8", Apgcode("xp8_4b23021eaz57840c4d2"))
        .called("Kok's galaxy")
        .or(&["galaxy"]),
    entry(Oscillator, "blocker", "oscillator of period 8", Apgcode("xp8_g3jgz1ut"))
        .called("blocker"),
    entry(
        Oscillator,
        "snacker",
        "oscillator of period 9",
        Apgcode("xp9_32acxca23zy04r4zy04r4zo8a6x6a8o"),
    )
    .called("snacker"),
    entry(
        Oscillator,
        "dinner-table",
        "oscillator of period 12",
        Apgcode("xp12_032acy0oge2z0g8ow77ggz23y21226"),
    )
    .called("dinner table"),
    entry(Oscillator, "tumbler", "oscillator of period 14", Apgcode("xp14_j9d0d9j")),
    entry(
        Oscillator,
        "pentadecathlon",
        "oscillator of period 15",
        Picture("..O....O.. OO.OOOO.OO ..O....O.."),
    ),
    entry(
        Oscillator,
        "achims-p16",
        "oscillator of period 16",
        Apgcode("xp16_g8cgx7964z1110gy08kkczw1347y01"),
    )
    .called("Achim's p16"),
    entry(
        Oscillator,
        "queen-bee-shuttle",
        "oscillator of period 30",
        Apgcode("xp30_w33z8kqrqk8zzzx33"),
    ),
    entry(
        Oscillator,
        "eureka",
        "oscillator of period 30",
        Apgcode("xp30_252y1252z04r4x4r4zz252y1252"),
    )
    .called("Eureka"),
    entry(
        Oscillator,
        "gourmet",
        "oscillator of period 32",
        Apgcode("xp32_wg4cx178kc0c4gozwdl8y0kksy1ggoz311y82lmzw31460652sgx641"),
    )
    .called("gourmet"),
    entry(
        Oscillator,
        "twin-bees-shuttle",
        "oscillator of period 46",
        Apgcode("xp46_033y133zzzckgsxsgkczz0cc"),
    )
    .called("twin bees shuttle"),
    entry(
        Oscillator,
        "gabriels-p138",
        "oscillator of period 138",
        Apgcode("xp138_w8gw259r84z79431y1go4iszx42rik8w12"),
    )
    .called("Gabriel's p138"),
    entry(
        Oscillator,
        "achims-p144",
        "oscillator of period 144",
        Apgcode("xp144_33y18kk8yb33zy8equzy9757wggzccyb1221y1cc"),
    )
    .called("Achim's p144"),
    entry(
        Spaceship,
        "glider",
        "ship that moves 1 cell south-east in 4 generations",
        Picture(".O. ..O OOO"),
    ),
    entry(
        Spaceship,
        "lws",
        "lightweight ship that moves 2 cells west in 4 generations",
        Picture(".O..O O.... O...O OOOO."),
    )
    .or(&["lwss"]),
    entry(
        Spaceship,
        "mwss",
        "middleweight ship that moves 2 cells west in 4 generations",
        Picture("...O.. .O...O O..... O....O OOOOO."),
    ),
    entry(
        Spaceship,
        "hwss",
        "heavyweight ship that moves 2 cells west in 4 generations",
        Picture("...OO.. .O....O O...... O.....O OOOOOO."),
    ),
    entry(
        Spaceship,
        "schick-engine",
        "c/2 ship, 6 cells north in 12 generations",
        Apgcode("xq12_fh1i0i1hfzw8sms8zxfjf"),
    )
    .called("Schick engine"),
    entry(
        Spaceship,
        "coe-ship",
        "c/2 ship, 8 cells south in 16 generations",
        Apgcode("xq16_gcbgzvgg826frc"),
    )
    .called("Coe ship"),
    entry(
        Spaceship,
        "30p5h2v0",
        "2c/5 ship, 2 cells south in 5 generations",
        Apgcode("xq5_88xgxtih8z11dmhmdw111"),
    )
    .called("30P5H2V0"),
    entry(
        Spaceship,
        "25p3h1v0-1",
        "c/3 ship, 1 cell south in 3 generations",
        Apgcode("xq3_16614e8o4aa82cc2"),
    )
    .called("25P3H1V0.1")
    .or(&["25p3h1v0.1"]),
    entry(
        Spaceship,
        "dart",
        "c/3 ship, 1 cell east in 3 generations",
        Apgcode("xq3_mhqkzarahh0heezdhb5"),
    )
    .called("dart"),
    entry(
        Spaceship,
        "turtle",
        "c/3 ship, 1 cell east in 3 generations",
        Apgcode("xq3_3u0228mc53bgzof0882d6koq1"),
    )
    .called("turtle"),
    entry(
        Spaceship,
        "weekender",
        "2c/7 ship, 2 cells north in 7 generations",
        Apgcode("xq7_7dfxg88gxfd7zw123u2222u321"),
    )
    .called("weekender"),
    entry(
        Spaceship,
        "spider",
        "c/5 ship, 1 cell north in 5 generations",
        Apgcode("xq5_ug1hmgc865da808ad568cgmh1guz124w6yb6w421"),
    )
    .called("spider"),
    entry(
        Spaceship,
        "dragon",
        "c/6 ship, 1 cell south in 6 generations",
        Apgcode("xq6_03m0m3y03m0m3zw3gn3aaaa3ng3zwu97y279uz22qggy2ggq22zxq03q22q30qzxdidy0did"),
    )
    .called("dragon"),
    entry(
        Spaceship,
        "loafer",
        "c/7 ship, 1 cell south in 7 generations",
        Apgcode("xq7_3nw17862z6952"),
    )
    .called("loafer"),
    entry(
        Spaceship,
        "copperhead",
        "c/10 ship, 1 cell north in 10 generations",
        Apgcode("xq10_o5995ozes88sezw33"),
    )
    .called("copperhead"),
    entry(
        Spaceship,
        "fireship",
        "c/10 ship, 1 cell south in 10 generations",
        Apgcode("xq10_ss1w1ssz0gommogz0r1gg1rzw5445"),
    )
    .called("fireship"),
    entry(
        Spaceship,
        "crab",
        "c/4 ship, 1 cell north-east in 4 generations",
        Apgcode("xq4_go217z1b6koox84szy323"),
    )
    .called("crab")
    .or(&["quarter"]),
    entry(
        Spaceship,
        "canada-goose",
        "c/4 ship, 1 cell north-west in 4 generations",
        Apgcode("xq4_3518ow8c4624zwgc2e0kt288zw33"),
    )
    .called("Canada goose"),
    entry(
        Spaceship,
        "58p5h1v1",
        "c/5 ship, 1 cell south-east in 5 generations",
        Apgcode("xq5_ybu2919966zy6gsw25cc03zy2g223zs31l1hg76z1661"),
    )
    .called("58P5H1V1"),
    entry(
        Spaceship,
        "seal",
        "c/6 ship, 1 cell north-west in 6 generations",
        Apgcode(
            "xq6_8m2bsutbo6sgoooz6g2c0krong7mji2coozw2074o4csc40o3kgg0oozy433xp3bg3263co0nqqy\
             1gzy9106ifwc81fq0pwc5w7zyd12w1j9hzyh7la",
        ),
    )
    .called("seal"),
    entry(
        Spaceship,
        "lobster",
        "c/7 ship, 1 cell south-east in 7 generations",
        Apgcode(
            "xq7_ggg0774wguez1130g06mgcc403ju4y1ooz03331oo31gy112w62ec0ac4zy213111igzy4cc0j6m\
             zy831",
        ),
    )
    .called("lobster"),
    entry(
        Spaceship,
        "cordership",
        "c/12 ship, 8 cells north-west in 96 generations",
        Apgcode(
            "xq96_y8573w8aegvzys33zwg8gyvoozsvv0338gy2442cia049uo239e4z037e8x1z08464ogzy011zy\
             3oozyf51guozyd2451032",
        ),
    )
    .called("2-engine Cordership")
    .or(&["2-engine-cordership"]),
    entry(
        Spaceship,
        "sir-robin",
        "(2,1)c/6 ship, 1 south and 2 west in 6 generations",
        Apgcode(
            "xq6_yyocxukcy6gocs20h0a38bac2qq73uszyjo4w8y0e4mo0vu0o606s6444u08clav0h03g440qq13\
             33333x11zy9ecec2ik032i210sw3f0hy011w70401011033547442zy0emj896he1e1kif6q2gc50ew9\
             qb30dzgo403gg066m32w11z34407q441n6zy311",
        ),
    )
    .called("Sir Robin"),
    entry(
        Gun,
        "gosper-gun",
        "fires a glider every 30 generations",
        Picture(
            "........................O........... ......................O.O........... \
         ............OO......OO............OO ...........O...O....OO............OO \
         OO........O.....O...OO.............. OO........O...O.OO....O.O........... \
         ..........O.....O.......O........... ...........O...O.................... \
         ............OO......................",
        ),
    ),
    entry(
        Gun,
        "new-gun",
        "fires a glider every 46 generations",
        Wechsler("yl33y133zzymg88088gzyle8840488ezggybogz11y722w231z66y711wd72y366"),
    ),
    entry(
        Gun,
        "ak-94",
        "fires a glider every 94 generations",
        Wechsler(
            "y332acy032acy033y1ggwg88gzy1c88gyh1gh2u19ozwgg0gg11y3g8gy6gg11011z3igf8h1gy378g8\
             7y51226z1221w11y1ooy06a8o",
        ),
    ),
    entry(
        Gun,
        "b-52-bomber",
        "fires 2 gliders every 104 generations",
        Wechsler(
            "gj3y2ggy44a4y78k04gz9hgfy111y6o8y06cy112543zg88gyd111y866z1290b4y78k80163y033y1j\
             30uzyw11",
        ),
    ),
    entry(
        Gun,
        "simkin-gun",
        "fires a glider every 120 generations",
        Wechsler("33woo033zyigg0ggzyh744w852w66zygckggzyj1"),
    )
    .or(&["simkin-glider-gun"]),
    entry(
        Puffer,
        "blinker-puffer",
        "c/2 puffer of period 8",
        Wechsler("sighgazgo8gggz013j1880gzw7444442"),
    ),
    entry(
        Puffer,
        "pufferfish",
        "c/2 puffer of period 12",
        Wechsler("046bacxcab64zc82012s0s21028czx121x121"),
    ),
    entry(
        Puffer,
        "space-rake",
        "c/2 rake of period 20",
        Wechsler("y56ed72xa1197zy24aroooxgs2iszy71y011ggggz5889ey85w43"),
    ),
    entry(
        Puffer,
        "puffer-1",
        "c/2 puffer of period 128",
        Wechsler("211vwg04636x63640gwv112zw21w33y733w12"),
    ),
    entry(Puffer, "puffer-train", "c/2 puffer of period 140", Wechsler("21hfxgc448w21hf")),
    entry(
        Puffer,
        "switch-engine",
        "grows into a puffer that lays 8 blocks every 288 generations",
        Picture("......O. ....O.OO ....O.O. ....O... ..O..... O.O....."),
    )
    .or(&["block-laying-switch-engine"]),
    entry(
        Puffer,
        "time-bomb",
        "grows into a c/12 puffer of period 384",
        Wechsler("21qg080608g0c13zx1"),
    ),
    entry(
        Puffer,
        "noahs-ark",
        "grows into a c/12 puffer of period 1344",
        Wechsler("y52509c8z0gz509s"),
    ),
    entry(
        Methuselah,
        "century",
        "settles at generation 103 with 15 cells",
        Picture("..OO OOO. .O.."),
    ),
    entry(
        Methuselah,
        "herschel",
        "settles at generation 128 with 24 cells",
        Picture("O.. O.O OOO ..O"),
    ),
    entry(
        Methuselah,
        "diehard",
        "vanishes at generation 130",
        Picture("......O. OO...... .O...OOO"),
    ),
    entry(
        Methuselah,
        "b-heptomino",
        "settles at generation 148 with 28 cells",
        Picture("O.OO OOO. .O.."),
    ),
    entry(
        Methuselah,
        "pi-heptomino",
        "settles at generation 173 with 55 cells",
        Picture("OOO O.O O.O"),
    ),
    entry(
        Methuselah,
        "queen-bee",
        "settles at generation 191 with 30 cells",
        Picture("...O... ..O.O.. .O...O. ..OOO.. OO...OO"),
    ),
    entry(
        Methuselah,
        "thunderbird",
        "settles at generation 243 with 46 cells",
        Picture("OOO ... .O. .O. .O."),
    ),
    entry(
        Methuselah,
        "r-pentomino",
        "settles at generation 1103 with 116 cells",
        Picture(".OO OO. .O."),
    ),
    entry(
        Methuselah,
        "multum-in-parvo",
        "settles at generation 3933 with 633 cells",
        Picture("...OOO ..O..O .O.... O....."),
    ),
    entry(
        Methuselah,
        "acorn",
        "settles at generation 5206 with 633 cells",
        Picture(".O..... ...O... OO..OOO"),
    ),
    entry(
        Methuselah,
        "rabbits",
        "settles at generation 17331 with 1744 cells",
        Picture("O...OOO OOO..O. .O....."),
    ),
    entry(
        Methuselah,
        "iwona",
        "settles at generation 28786 with 3091 cells",
        Wechsler("ya111zw2c4y9ozy38oy556zggz01"),
    ),
    entry(
        Methuselah,
        "lidka",
        "settles at generation 29055 with 1625 cells",
        Wechsler("y615d0sz4a4"),
    ),
];
