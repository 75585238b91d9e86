//! The rules that have a name.

pub(crate) struct Entry {
    pub name: &'static str,
    pub rule: &'static str,
    pub description: &'static str,
}

const fn entry(name: &'static str, rule: &'static str, description: &'static str) -> Entry {
    Entry { name, rule, description }
}

pub(crate) const ENTRIES: &[Entry] = &[
    entry("Life", "B3/S23", "Conway's Game of Life"),
    entry("HighLife", "B36/S23", "like Life, with a small replicator"),
    entry("Seeds", "B2/S", "no cell survives, yet most patterns explode"),
    entry("DayAndNight", "B3678/S34678", "live and dead regions behave alike"),
    entry("LifeWithoutDeath", "B3/S012345678", "grows ladders"),
    entry("Replicator", "B1357/S1357", "every pattern copies itself"),
    entry("Diamoeba", "B35678/S5678", "large diamonds with restless edges"),
    entry("2x2", "B36/S125", "blocks of 2x2 cells stay blocks"),
    entry("Morley", "B368/S245", "many slow ships"),
    entry("Maze", "B3/S12345", "grows corridors"),
    entry("Coral", "B3/S45678", "grows slowly outwards"),
    entry("Anneal", "B4678/S35678", "borders grow smooth"),
    entry("tlife", "B3/S2-i34q", "like Life, with a T-shaped ship"),
    entry("JustFriends", "B2-a/S12", "two parents that do not touch"),
    entry("BriansBrain", "/2/3", "ships at the speed of light"),
    entry("StarWars", "345/2/4", "ships, walls and guns"),
    entry("Frogs", "12/34/3", "hopping ships"),
    entry("LifeHistory", "LifeHistory", "Life that shows where cells have been"),
    entry("Bugs", "R5,C0,M1,S34..58,B34..45,NM", "Bosco's rule, with ring-shaped ships"),
    entry("Majority", "R4,C0,M1,S41..81,B41..81,NM", "each cell votes with its surroundings"),
    entry("Waffle", "R7,C0,M1,S100..200,B75..170,NM", "a small disc grows a lattice"),
    entry("Globe", "R8,C0,M0,S163..223,B74..252,NM", "a disc grows continents"),
    entry("Immigration", "Immigration", "a newborn takes its parents' commoner colour of two"),
    entry("QuadLife", "QuadLife", "four colours; three different parents give the fourth"),
    entry("Rainbow", "Rainbow", "a newborn's colour is its parents' mean"),
    entry("313", "R1/T3/C3/NM", "three colours that chase each other"),
    entry("CCA", "R1/T1/C14/NN", "debris, then droplets, then square spirals"),
    entry("cyclic-spirals", "R3/T5/C8/NM", "round spirals"),
    entry("turbulent-phase", "R2/T5/C8/NM", "waves that never settle"),
    entry("lava-lamp", "R2/T10/C3/NM", "slow blobs"),
    entry("gh-macaroni", "R2/T4/C5/NM/GH", "curled waves in an excitable medium"),
    entry("WireWorld", "WireWorld", "electrons on wires"),
];

/// Letter case, blanks, hyphens and the like make no difference to a name.
pub(crate) fn simplified(name: &str) -> String {
    let spelled_out = name.to_lowercase().replace('&', "and");
    spelled_out.chars().filter(|character| !" -_'".contains(*character)).collect()
}

pub(super) fn lookup(name: &str) -> Option<&'static Entry> {
    let wanted = simplified(name);
    ENTRIES.iter().find(|entry| simplified(entry.name) == wanted)
}
