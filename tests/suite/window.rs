//! A real window under Xvfb, driven by xdotool. Its state is read from its title and its pixels.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use crate::support::{Sandbox, finish};

const ALIVE: [u8; 3] = [126, 240, 186];

/// The window's scale factor is 2, and its status bar 50 points high.
const BAR_PIXELS: u32 = 100;

/// Polls until `probe` gives something. The limit is only there so that a failure ends.
fn eventually<T>(what: &str, mut probe: impl FnMut() -> Option<T>) -> T {
    let started = Instant::now();
    loop {
        if let Some(found) = probe() {
            return found;
        }
        assert!(started.elapsed() < Duration::from_secs(60), "gave up waiting for {what}");
        std::thread::sleep(Duration::from_millis(40));
    }
}

struct Process(Child);

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

struct Desktop {
    program: Process,
    _server: Process,
    sandbox: Sandbox,
    display: String,
    window: String,
}

impl Desktop {
    fn open(arguments: &str) -> Self {
        let sandbox = Sandbox::new();
        let mut server = Command::new("Xvfb");
        server
            .args(["-displayfd", "1", "-noreset", "-screen", "0", "1200x900x24", "-fbdir"])
            .arg(sandbox.0.path());
        let mut server = Process(server.stdout(Stdio::piped()).spawn().expect("Xvfb is installed"));
        let number =
            BufReader::new(server.0.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        let display = format!(":{number}");
        let mut command = sandbox.command(arguments);
        let program = Process(
            command.env("DISPLAY", &display).env("WINIT_X11_SCALE_FACTOR", "2").spawn().unwrap(),
        );
        let mut desktop =
            Self { program, _server: server, sandbox, display, window: String::new() };
        desktop.window = eventually("the window", || {
            desktop.xdotool("search --name toruslife:").lines().next().map(str::to_owned)
        });
        desktop.xdotool(
            "windowmove WINDOW 0 0 windowsize WINDOW 1000 600 windowfocus WINDOW mousemove 500 250",
        );
        desktop
    }

    fn xdotool(&self, commands: &str) -> String {
        let mut command = Command::new("xdotool");
        command
            .env("DISPLAY", &self.display)
            .args(commands.replace("WINDOW", &self.window).split(' '));
        finish(&mut command, "").stdout
    }

    fn wait_for_title(&self, ending: &str) {
        eventually(ending, || {
            self.xdotool("getwindowname WINDOW").trim().ends_with(ending).then_some(())
        });
    }

    /// The pixels above the status bar that show a live cell.
    fn lit_pixels(&self) -> Vec<(u32, u32)> {
        let dump = std::fs::read(self.sandbox.0.path().join("Xvfb_screen0")).unwrap();
        let field = |index: usize| u32::from_be_bytes(dump[4 * index..][..4].try_into().unwrap());
        let (first_byte, row_bytes) = (field(0) + 12 * field(19), field(12));
        let is_lit = |&(x, y): &(u32, u32)| {
            let blue_green_red = &dump[(first_byte + y * row_bytes + 4 * x) as usize..][..3];
            blue_green_red.iter().rev().eq(&ALIVE)
        };
        (0..600 - BAR_PIXELS).flat_map(|y| (0..1000).map(move |x| (x, y))).filter(is_lit).collect()
    }

    /// Waits until the live cells fill exactly this rectangle.
    fn wait_for_rectangle(&self, left: u32, top: u32, width: u32, height: u32) {
        let rows = top..top + height;
        let expected: Vec<(u32, u32)> =
            rows.flat_map(|y| (left..left + width).map(move |x| (x, y))).collect();
        let what = format!("{width}x{height} pixels at {left},{top}");
        eventually(&what, || (self.lit_pixels() == expected).then_some(()));
    }

    /// How often the main thread has been given a processor.
    fn wake_ups(&self) -> String {
        let status =
            std::fs::read_to_string(format!("/proc/{}/status", self.program.0.id())).unwrap();
        status.lines().filter(|line| line.contains("ctxt_switches")).collect()
    }
}

#[test]
fn a_user_steps_zooms_pans_draws_and_quits() {
    let mut desktop = Desktop::open("blinker,0,0 --size 200x100 --paused --engine gpu");
    desktop.wait_for_title("paused at generation 0, population 3");

    // With the grid lines off, the whole world fits at 5 pixels a cell, with 0,0 at 500,250.
    desktop.xdotool("key l key w");
    desktop.wait_for_rectangle(500, 250, 15, 5);
    desktop.xdotool("key space");
    desktop.wait_for_title("generation 1, population 3");
    desktop.wait_for_rectangle(505, 245, 5, 15);

    // Zooming keeps what is under the pointer in place.
    desktop.xdotool("mousemove 505 245 key bracketright");
    desktop.wait_for_rectangle(505, 245, 8, 24);
    desktop.xdotool("click 4 click 4 click 4");
    eventually("the wheel to zoom in", || {
        let lit = desktop.lit_pixels();
        (lit.len() >= 16 * 48 && lit[0] == (505, 245)).then_some(())
    });
    desktop.xdotool("key 6");
    desktop.wait_for_rectangle(505, 245, 16, 48);
    desktop.xdotool("key bracketleft");
    desktop.wait_for_rectangle(505, 245, 8, 24);

    // The torus is 1600 pixels round, so two drags of 810 go once round and 20 more.
    for _ in 0..2 {
        desktop.xdotool("mousemove 50 100 mousedown 1 mousemove 860 100 mouseup 1");
    }
    desktop.wait_for_rectangle(525, 245, 8, 24);
    desktop.xdotool("key Left");
    desktop.wait_for_rectangle(588, 245, 8, 24);

    // One jump of the mouse draws every cell on the way; a stroke from a live cell erases.
    desktop.xdotool("key Delete key m");
    desktop.wait_for_title("generation 0, population 0");
    desktop.xdotool("mousemove 103 252 mousedown 3 mousemove 415 252 mouseup 3");
    desktop.wait_for_title("population 40");
    desktop.wait_for_rectangle(100, 250, 320, 8);
    desktop.xdotool("key F2 mousemove 415 252 mousedown 1 mousemove 125 252 mouseup 1");
    desktop.wait_for_rectangle(100, 250, 24, 8);

    // A reset goes back to what was drawn.
    desktop.xdotool("key Return");
    desktop.wait_for_title("running");
    desktop.xdotool("key shift+Up key plus key End key minus key Return key r");
    desktop.wait_for_title("paused at generation 0, population 3");
    desktop.xdotool("key f");
    desktop.wait_for_rectangle(452, 234, 96, 32);

    // The help hides the middle of the window.
    desktop.xdotool("key h");
    eventually("the help", || (!desktop.lit_pixels().contains(&(500, 236))).then_some(()));
    desktop.xdotool(
        "key h windowsize WINDOW 1 1 sleep 0.3 windowunmap WINDOW sleep 0.3 windowmap WINDOW",
    );
    desktop.xdotool("windowsize WINDOW 1000 600 sleep 0.3 windowfocus WINDOW");
    desktop.wait_for_rectangle(452, 234, 96, 32);

    eventually("the paused window to sleep", || {
        let before = desktop.wake_ups();
        std::thread::sleep(Duration::from_secs(1));
        (desktop.wake_ups() == before).then_some(())
    });

    desktop.xdotool("key n");
    eventually("a soup", || (desktop.lit_pixels().len() > 100_000).then_some(()));
    desktop.xdotool("key ctrl+q");
    let status = eventually("the program to end", || desktop.program.0.try_wait().unwrap());
    assert!(status.success());
}

#[test]
fn strokes_land_while_the_world_runs() {
    // Under this rule nothing ever changes, so all that is drawn stays.
    let desktop = Desktop::open("--density 0 --rule B/S012345678 --size 200x100 --engine cpu");
    desktop.wait_for_title("running");
    desktop
        .xdotool("key l key w key End mousemove 102 102 mousedown 3 mousemove 102 297 mouseup 3");
    desktop.wait_for_rectangle(100, 100, 5, 200);
    desktop.xdotool("key Return");
    desktop.wait_for_title("population 40");
    assert!(!desktop.xdotool("getwindowname WINDOW").contains("generation 0,"));
}
