//! Share links: a world and a view of it in the fragment of a URL. `docs/web.md` has the format.
//!
//! A link that we write starts with its version and has the field `end`, so one that a mail program
//! has cut short is never taken for another world. A link written by hand needs neither.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::io::{Read, Write};
use std::str::FromStr;

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use flate2::Compression;
use flate2::read::GzDecoder;
use flate2::write::GzEncoder;
use itertools::Itertools;
use num_bigint::{BigInt, BigUint};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

use super::GridController;
use crate::amounts;
use crate::error::{Error, Result};
use crate::format;
use crate::geometry::{Grid, Point, check_position, last_generation};
use crate::pattern::Pattern;
use crate::pattern::noise::Noise;
use crate::pattern::soup::Soup;
use crate::render::theme::Theme;
use crate::rule::{find, suffix};
use crate::viewer::control::speed::Speed;
use crate::world::setup::{InitialState, WorldSpec};
use crate::world::source::PatternSource;

const VERSION: &str = "1";

/// Browsers take more, but forums and mail programs do not.
const MAX_CHARACTERS: usize = 32_000;

/// Of a link's RLE when it is unpacked.
const MAX_RLE_BYTES: u64 = 4 << 20;

/// No more cells than this are tried for a link.
const MAX_POPULATION: u32 = 1 << 20;

const ESCAPED: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b':').remove(b',').remove(b'.').remove(b'-').remove(b'_');

const LABEL: &str = "the link";

/// How the world of a link is first shown.
pub(super) struct Presentation {
    generation: Option<BigUint>,
    view: Option<LinkedView>,
    speed: Speed,
    theme: Option<Theme>,
    is_paused: bool,
}

/// The middle of the view, and the cells across its shorter side. So any screen shows the same area.
struct LinkedView {
    centre: (Point, [f64; 2]),
    side: f64,
}

struct Fields(BTreeMap<String, String>);

impl Fields {
    fn parse(fragment: &str) -> Result<Self> {
        if fragment.len() > MAX_CHARACTERS {
            bail!(
                "the link is too long: it has {} characters, and the limit is {MAX_CHARACTERS}",
                fragment.len()
            );
        }
        let mut fields = BTreeMap::new();
        for field in fragment.split('&').filter(|field| !field.is_empty()) {
            let (key, value) = field.split_once('=').unwrap_or((field, ""));
            let value = percent_decode_str(value).decode_utf8_lossy().into_owned();
            // Copied from HTML, `&` is still `&amp;`.
            if fields.insert(key.trim_start_matches("amp;").to_owned(), value).is_some() {
                bail!("the link is damaged: it has `{key:.40}` twice");
            }
        }
        match (fields.remove("v"), fields.remove("end")) {
            (Some(_), None) => bail!("the link is damaged: its end is missing; copy all of it"),
            (Some(version), _) if version != VERSION => {
                bail!(
                    "the link is of version {version:.20}, and this toruslife reads version {VERSION}"
                )
            }
            _ => Ok(Self(fields)),
        }
    }

    fn take<T, E: Display>(
        &mut self,
        key: &str,
        parse: impl FnOnce(&str) -> Result<T, E>,
    ) -> Result<Option<T>> {
        let value = self.0.remove(key).map(|text| parse(&text)).transpose();
        value.map_err(|reason| invalid!("the link's `{key}` cannot be used: {reason}"))
    }
}

fn parse_share(text: &str) -> Result<f64, &'static str> {
    text.parse().map_err(|_| "give a number from 0 to 1")
}

fn unpack(text: &str) -> Result<Pattern> {
    let damaged = || invalid!("some of its characters are wrong or missing");
    let (packed, mut rle) = (URL_SAFE_NO_PAD.decode(text).map_err(|_| damaged())?, Vec::new());
    GzDecoder::new(&*packed)
        .take(MAX_RLE_BYTES + 1)
        .read_to_end(&mut rle)
        .map_err(|_| damaged())?;
    if rle.len() as u64 > MAX_RLE_BYTES {
        bail!("it unpacks to more than {} MiB", MAX_RLE_BYTES >> 20);
    }
    // As text, it cannot be gzip that unpacks further.
    format::read(&mut String::from_utf8(rle).map_err(|_| damaged())?.as_bytes(), LABEL.as_ref())
}

fn pack(rle: &str) -> Result<String> {
    let mut packer = GzEncoder::new(Vec::new(), Compression::best());
    let packed = packer.write_all(rle.as_bytes()).and_then(|()| packer.finish());
    Ok(URL_SAFE_NO_PAD.encode(packed.map_err(Error::writing(LABEL.as_ref()))?))
}

impl FromStr for LinkedView {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let coordinate = |text: &str| {
            let (whole, digits) = text.split_once('.').unwrap_or((text, "0"));
            let (cell, part) = (whole.parse::<BigInt>().ok()?, format!("0.{digits}").parse().ok()?);
            let part = Some(part).filter(|part: &f64| *part < 1.0)?;
            Some((cell, if text.starts_with('-') { -part } else { part }))
        };
        let read = |(x, y, side): (&str, &str, &str)| {
            let ((x, across), (y, down)) = (coordinate(x)?, coordinate(y)?);
            let side = side.parse().ok().filter(|side: &f64| side.is_normal() && *side > 0.0)?;
            let position = Some([x, y]).filter(|position| check_position(position).is_ok())?;
            Some(Self { centre: (position, [across, down]), side })
        };
        let view = text.split(',').collect_tuple().and_then(read);
        view.ok_or("give the x and y of the middle and the cells across, such as 0,0,100")
    }
}

impl Display for LinkedView {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let (position, fraction) = &self.centre;
        for (cell, part) in position.iter().zip(fraction) {
            let thousandths: BigInt = cell * 1000 + (part * 1000.0).round() as i32;
            let (sign, size) =
                (if thousandths < BigInt::ZERO { "-" } else { "" }, thousandths.magnitude());
            let digits = format!("{sign}{}.{:03}", size / 1000_u32, size % 1000_u32);
            write!(f, "{},", digits.trim_end_matches('0').trim_end_matches('.'))?;
        }
        match self.side {
            ..1e6 => write!(f, "{}", self.side as f32),
            _ => write!(f, "{:.6e}", self.side),
        }
    }
}

/// With neither a seed nor a pattern, it is a new soup.
pub(super) fn read(fragment: &str) -> Result<(InitialState, Presentation)> {
    let mut fields = Fields::parse(fragment)?;
    let rule = fields.take("rule", |text| match find::names_file(suffix::strip(text)) {
        true => Err(invalid!("it names a file")),
        false => find::with_grid(text, &[]),
    })?;
    let patterns =
        [fields.take("pattern", Pattern::from_name_or_text)?, fields.take("cells", unpack)?];
    let source = |pattern| PatternSource { label: LABEL.to_owned(), pattern, at: None };
    let sources = patterns.into_iter().flatten().map(source).collect_vec();
    let seed = fields.take("seed", amounts::count)?.or(sources.is_empty().then(Soup::fresh_seed));
    let plain = Noise::default();
    let spec = WorldSpec {
        sources,
        size: fields.take("size", amounts::size)?,
        topology: fields.take("topology", str::parse)?,
        grid: rule.as_ref().and_then(|(_, grid)| *grid),
        rule: rule.map(|(rule, _)| rule),
        rule_folders: Vec::new(),
        seed,
        density: fields.take("density", parse_share)?,
        symmetry: fields.take("symmetry", str::parse)?.unwrap_or_default(),
        noise: Noise {
            synchrony: fields.take("synchrony", parse_share)?.unwrap_or(plain.synchrony),
            flips: fields.take("noise", parse_share)?.unwrap_or(plain.flips),
            seed: fields.take("noise-seed", amounts::count)?.or(seed).unwrap_or(plain.seed),
        },
    };
    let presentation = Presentation {
        generation: fields.take("gen", amounts::generations)?,
        view: fields.take("view", str::parse)?,
        speed: fields.take("speed", str::parse)?.unwrap_or(Speed::DEFAULT),
        theme: fields.take("theme", Theme::named)?,
        is_paused: fields.0.remove("paused").is_some(),
    };
    if let Some(key) = fields.0.keys().next() {
        bail!("the link is damaged: `{key:.40}` is no part of a link");
    }
    Ok((spec.resolve()?, presentation))
}

impl GridController {
    pub(super) fn present(&mut self, presentation: Presentation) {
        let Presentation { generation, view, speed, theme, is_paused } = presentation;
        generation.inspect(|to| self.history_mut().go_to(to.min(&last_generation())));
        if let Some(LinkedView { centre, side }) = view {
            let [width, height] = self.view.camera.viewport();
            let scale = width.min(height) / side;
            let is_whole = (scale.round() / scale - 1.0).abs() < 1e-5;
            self.view.set_following(false);
            self.view.camera.jump_to(&centre, if is_whole { scale.round() } else { scale });
        }
        self.view.speed = speed;
        self.view.style.theme = theme.unwrap_or(self.view.style.theme);
        (!is_paused).then(|| self.view.start_clock());
    }

    /// The fragment of a link to the present world and view.
    pub(super) fn link(&self) -> Result<String> {
        let too_large = || {
            invalid!(
                "this pattern is too large for a link, which has at most {MAX_CHARACTERS} characters; share it as a file"
            )
        };
        let (world, camera) = (self.world(), &self.view.camera);
        let mut fields = vec![("v", VERSION.to_owned())];
        match self.soup_fields() {
            Some(soup) => fields.extend(soup),
            None if world.population_big()? > MAX_POPULATION.into() => return Err(too_large()),
            None => fields.push(("cells", pack(&world.to_rle()?)?)),
        }
        if let Some(Noise { synchrony, flips, seed }) = world.randomness() {
            let values = [synchrony.to_string(), flips.to_string(), seed.to_string()];
            fields.extend(["synchrony", "noise", "noise-seed"].into_iter().zip(values));
        }
        let [width, height] = camera.viewport();
        let view = LinkedView { centre: camera.centre(), side: width.min(height) / camera.scale() };
        // Without a view, the camera follows the pattern there too.
        fields.extend((!self.view.follower.is_on).then(|| ("view", view.to_string())));
        let rate = self.view.speed.rate().map_or("full".to_owned(), |rate| rate.to_string());
        fields.extend((self.view.speed != Speed::DEFAULT).then_some(("speed", rate)));
        let flags = self.view.clock.is_none().then_some("paused").into_iter().chain(["end"]);
        let field = |(key, value): &(&str, String)| {
            format!("{key}={}", utf8_percent_encode(value, ESCAPED))
        };
        let fragment = fields.iter().map(field).chain(flags.map(str::to_owned)).join("&");
        if fragment.len() > MAX_CHARACTERS { Err(too_large()) } else { Ok(fragment) }
    }

    /// `None` unless a seed and a generation give the present cells anywhere.
    fn soup_fields(&self) -> Option<Vec<(&'static str, String)>> {
        let (world, start) = (self.world(), self.history().start());
        let is_a_mere_soup = start.placements.is_empty()
            && start.checkpoint.is_none()
            && self.history().is_unchanged()
            && world.rule().text_to_embed().is_none();
        // A link's size would replace a tube, so it cannot give that of the tube's soup.
        let usual = WorldSpec::on(world.grid(), world.rule()).resolve().ok()?.soup_patch();
        let is_a_mere_soup =
            is_a_mere_soup && (world.grid() == Grid::PLANE || usual == start.soup_patch());
        let (soup, [width, height]) = (start.soup.filter(|_| is_a_mere_soup)?, start.soup_size);
        let mut fields = vec![("rule", format!("{}{}", world.rule(), suffix::of(world.grid())))];
        if world.grid() == Grid::PLANE {
            fields.extend([
                ("topology", "infinite".to_owned()),
                ("size", format!("{width}x{height}")),
            ]);
        }
        fields.extend([("seed", soup.seed.to_string()), ("density", soup.density().to_string())]);
        fields.extend(
            (!start.symmetry.is_none()).then(|| ("symmetry", start.symmetry.name().to_owned())),
        );
        fields.push(("gen", world.generation_big().to_string()));
        Some(fields)
    }
}
