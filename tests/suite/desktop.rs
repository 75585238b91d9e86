//! A real window under Xvfb, driven by xdotool. Its state is read from its title and its pixels.

use std::fs::File;
use std::io::{BufRead, BufReader, Read, Seek, SeekFrom};
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use crate::support::{Sandbox, eventually, finish};

const ALIVE: [u8; 3] = [126, 240, 186];

/// The window's scale factor is 2, and its status bar 50 points high.
const BAR_PIXELS: u32 = 100;

pub struct Process(pub Child);

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

pub struct Desktop {
    pub program: Process,
    _server: Process,
    pub sandbox: Sandbox,
    pub display: String,
    window: String,
}

impl Drop for Desktop {
    fn drop(&mut self) {
        eprint!("{}", self.sandbox.read("notes"));
    }
}

impl Desktop {
    /// 1000x600 pixels on a HiDPI screen, which is too few points to start with the panel.
    pub fn open(arguments: &str) -> Self {
        Self::open_in_a_drill(arguments, "")
    }

    pub fn open_in_a_drill(arguments: &str, drill: &str) -> Self {
        Self::open_sized(arguments, 2, "1000 600", drill)
    }

    pub fn open_with_panel(arguments: &str) -> Self {
        Self::open_sized(arguments, 1, "1280 720", "")
    }

    fn open_sized(arguments: &str, scale_factor: u32, size: &str, drill: &str) -> Self {
        let sandbox = Sandbox::new();
        let mut server = Command::new("Xvfb");
        server
            .args(["-displayfd", "1", "-noreset", "-screen", "0", "1400x900x24", "-fbdir"])
            .arg(sandbox.0.path());
        let mut server = Process(server.stdout(Stdio::piped()).spawn().expect("Xvfb is installed"));
        let number =
            BufReader::new(server.0.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        let display = format!(":{number}");
        let mut command = sandbox.command(arguments);
        let program = Process(
            command
                .env("DISPLAY", &display)
                .env("TORUSLIFE_DRILL", drill)
                .stderr(File::create(sandbox.path("notes")).unwrap())
                .env("WINIT_X11_SCALE_FACTOR", scale_factor.to_string())
                .spawn()
                .unwrap(),
        );
        let mut desktop =
            Self { program, _server: server, sandbox, display, window: String::new() };
        desktop.window = eventually("the window", || {
            desktop.xdotool("search --name toruslife:").lines().next().map(str::to_owned)
        });
        desktop.xdotool(&format!(
            "windowmove WINDOW 0 0 windowsize WINDOW {size} windowfocus WINDOW mousemove 500 250"
        ));
        desktop
    }

    pub fn xdotool(&self, commands: &str) -> String {
        let mut command = Command::new("xdotool");
        command
            .env("DISPLAY", &self.display)
            .args(commands.replace("WINDOW", &self.window).split(' '));
        finish(&mut command, "").stdout
    }

    pub fn click(&self, [x, y]: [u32; 2]) {
        self.xdotool(&format!("mousemove {x} {y} click 1"));
    }

    pub fn clipboard(&self) -> String {
        let mut command = Command::new("xclip");
        finish(command.env("DISPLAY", &self.display).args(["-o", "-selection", "clipboard"]), "")
            .stdout
    }

    /// The text is there until the process is dropped.
    pub fn offer_clipboard(&self, text: &str) -> Process {
        self.sandbox.write("clipboard", text);
        let mut command = Command::new("xclip");
        self.sandbox.isolate(&mut command).env("DISPLAY", &self.display).stderr(Stdio::null());
        let owner = Process(
            command
                .args(["-quiet", "-selection", "clipboard", "clipboard"])
                .spawn()
                .expect("xclip is installed"),
        );
        eventually("the clipboard", || (self.clipboard() == text).then_some(()));
        owner
    }

    pub fn wait_for_exit(&mut self) {
        assert!(eventually("the program to end", || self.program.0.try_wait().unwrap()).success());
    }

    pub fn wait_for_title(&self, ending: &str) {
        eventually(ending, || {
            self.xdotool("getwindowname WINDOW").trim().ends_with(ending).then_some(())
        });
    }

    /// One row of the window, from the server's dump of the screen.
    pub fn pixel_row(&self, y: u32) -> Vec<[u8; 3]> {
        let dump = File::open(self.sandbox.0.path().join("Xvfb_screen0")).unwrap();
        let bytes = |offset: u32, count: usize| {
            let mut bytes = vec![0; count];
            (&dump).seek(SeekFrom::Start(offset.into())).unwrap();
            (&dump).read_exact(&mut bytes).unwrap();
            bytes
        };
        let field = |index: u32| u32::from_be_bytes(bytes(4 * index, 4).try_into().unwrap());
        let (first_byte, row_bytes) = (field(0) + 12 * field(19), field(12));
        let row = bytes(first_byte + y * row_bytes, 4 * 1000);
        row.chunks(4).map(|pixel| [pixel[2], pixel[1], pixel[0]]).collect()
    }

    /// The pixels above the status bar that show a live cell.
    pub fn lit_pixels(&self) -> Vec<(u32, u32)> {
        let lit_in_row = |y: u32| {
            (0..)
                .zip(self.pixel_row(y))
                .filter(|&(_, pixel)| pixel == ALIVE)
                .map(move |(x, _)| (x, y))
        };
        (0..600 - BAR_PIXELS).flat_map(lit_in_row).collect()
    }

    /// Waits until the live cells fill exactly this rectangle.
    pub fn wait_for_rectangle(&self, left: u32, top: u32, width: u32, height: u32) {
        let rows = top..top + height;
        let expected: Vec<(u32, u32)> =
            rows.flat_map(|y| (left..left + width).map(move |x| (x, y))).collect();
        let what = format!("{width}x{height} pixels at {left},{top}");
        eventually(&what, || (self.lit_pixels() == expected).then_some(()));
    }

    /// Waits until the main thread has not been given a processor for a second.
    pub fn wait_until_asleep(&self) {
        let wake_ups = || -> String {
            let status = format!("/proc/{}/status", self.program.0.id());
            let status = std::fs::read_to_string(status).unwrap();
            status.lines().filter(|line| line.contains("ctxt_switches")).collect()
        };
        eventually("the paused window to sleep", || {
            let before = wake_ups();
            std::thread::sleep(Duration::from_secs(1));
            (wake_ups() == before).then_some(())
        });
    }
}
