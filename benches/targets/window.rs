//! How soon a real window under Xvfb shows input.

use std::io::Write;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use crate::Target::AtMost;
use crate::desktop::{Desktop, Process};
use crate::report;

const ENGINES: [&str; 2] = ["cpu", "gpu"];
const TRIES: u32 = 40;

/// The row of pixels that is watched.
const ROW: u32 = 250;

/// The milliseconds from each input until `look` sees something else, from least to most.
fn delays<T: PartialEq>(
    desktop: &Desktop,
    input: impl Fn(u32) -> String,
    look: impl Fn(Vec<[u8; 3]>) -> T,
) -> Vec<f64> {
    // One xdotool sends all inputs, so that its own start is not timed.
    let mut xdotool = Command::new("xdotool");
    xdotool.arg("-").env("DISPLAY", &desktop.display).stdin(Stdio::piped());
    let mut xdotool = Process(xdotool.spawn().expect("xdotool is installed"));
    let mut commands = xdotool.0.stdin.take().expect("a pipe");
    let delay = |turn: u32| {
        // Uneven, so that the input meets the window at every point of its work.
        std::thread::sleep(Duration::from_millis((150 + turn * 37 % 100).into()));
        let (before, started) = (look(desktop.pixel_row(ROW)), Instant::now());
        writeln!(commands, "{}", input(turn)).expect("xdotool runs");
        while look(desktop.pixel_row(ROW)) == before {
            assert!(started.elapsed() < Duration::from_secs(30), "the input never showed");
            std::thread::sleep(Duration::from_micros(500));
        }
        1000.0 * started.elapsed().as_secs_f64()
    };
    let mut delays: Vec<f64> = (0..TRIES).map(delay).collect();
    delays.sort_by(f64::total_cmp);
    delays
}

fn drag(turn: u32) -> String {
    format!("mousemove {} {ROW}", 530 - 30 * (turn % 2))
}

/// With the whole world in view, and the button down.
fn open_zoomed_out(arguments: &str) -> Desktop {
    let desktop = Desktop::open(&format!("{arguments} --seed 1 --paused"));
    desktop.xdotool("key w mousedown 1");
    desktop.wait_until_asleep();
    desktop
}

pub fn panning() {
    for engine in ENGINES {
        let [small, large] = [1024, 65_536].map(|side| {
            let desktop = open_zoomed_out(&format!("--size {side} --engine {engine}"));
            delays(&desktop, drag, |row| row)[TRIES as usize / 2]
        });
        let what = format!("{engine}, a frame of panning on 65536, times that on 1024");
        report(&what, large / small, AtMost(2.0), &format!("{large:.0} ms to {small:.0} ms"));
    }
}

pub fn input() {
    for engine in ENGINES {
        // A bounded grid has an edge, which shows a drag apart from the changing cells.
        let desktop =
            open_zoomed_out(&format!("--size 16384 --topology bounded --engine {engine}"));
        desktop.xdotool("key End key Return sleep 5");
        let edge = |row: Vec<[u8; 3]>| row.iter().position(|&pixel| pixel != row[0]);
        let dragged = delays(&desktop, drag, edge);
        // The help reaches out beyond that edge.
        let keyed = delays(&desktop, |_| "key --delay 0 h".to_owned(), edge);
        for (what, delays) in [("drag", dragged), ("key", keyed)] {
            let what = format!("{engine}, flat out on 16384, the slowest {what}, ms");
            let median = format!("median {:.0} ms", delays[delays.len() / 2]);
            report(&what, delays[delays.len() - 1], AtMost(100.0), &median);
        }
    }
}

/// Chaos on HashLife fills the memory every few seconds, and no jump ends for many slices.
pub fn input_in_a_jump() {
    const PANEL: [u8; 3] = [24, 29, 41];
    let desktop =
        Desktop::open("--size 2048 --seed 1 --rule B34/S34 --engine hashlife --memory 2G");
    desktop.xdotool(&format!("key --delay 2 {}sleep 5", "plus ".repeat(40)));
    let shows_help = |row: Vec<[u8; 3]>| row.iter().filter(|&&pixel| pixel == PANEL).count() > 100;
    let delays = delays(&desktop, |_| "key --delay 0 h".to_owned(), shows_help);
    let slowest = format!("slowest {:.0} ms", delays[delays.len() - 1]);
    report(
        "hashlife, inside long jumps, the median key, ms",
        delays[delays.len() / 2],
        AtMost(100.0),
        &slowest,
    );
}
