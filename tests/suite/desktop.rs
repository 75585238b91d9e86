//! A real window under Xvfb, driven by xdotool. Its state is read from its title and its pixels.

use std::fs::File;
use std::io::{BufRead, BufReader, Read, Seek, SeekFrom};
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use crate::support::{Sandbox, eventually, finish};

const ALIVE: [u8; 3] = [126, 240, 186];

/// The size of the world's area in the window without a panel.
const WORLD_PIXELS: [u32; 2] = [1000, 500];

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

fn launch(
    sandbox: &Sandbox,
    display: &str,
    arguments: &str,
    variables: &[(&str, &str)],
) -> Process {
    let mut command = sandbox.command(arguments);
    command
        .env("DISPLAY", display)
        .env("WINIT_X11_SCALE_FACTOR", "1")
        .env("TORUSLIFE_DIALOGS", "builtin");
    command.envs(variables.iter().copied()).stderr(File::create(sandbox.path("notes")).unwrap());
    Process(command.spawn().unwrap())
}

impl Desktop {
    /// On a HiDPI screen, with too few points to start with the panel. The menu bar lies above the
    /// screen, so that the pixels of the screen are those of the world.
    pub fn open(arguments: &str) -> Self {
        Self::open_in_a_drill(arguments, "")
    }

    pub fn open_in_a_drill(arguments: &str, drill: &str) -> Self {
        let variables = [("WINIT_X11_SCALE_FACTOR", "2"), ("TORUSLIFE_DRILL", drill)];
        Self::open_in(Sandbox::new(), arguments, &variables).placed("-84", "1000 684")
    }

    pub fn open_with_panel(arguments: &str) -> Self {
        Self::open_in(Sandbox::new(), arguments, &[]).placed("0", "1280 720")
    }

    /// It keeps its own size and place.
    pub fn open_in(sandbox: Sandbox, arguments: &str, variables: &[(&str, &str)]) -> Self {
        let mut server = Command::new("Xvfb");
        server
            .args(["-displayfd", "1", "-noreset", "-screen", "0", "1400x900x24", "-fbdir"])
            .arg(sandbox.0.path());
        let mut server = Process(server.stdout(Stdio::piped()).spawn().expect("Xvfb is installed"));
        let number =
            BufReader::new(server.0.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        let display = format!(":{number}");
        let program = launch(&sandbox, &display, arguments, variables);
        let mut desktop =
            Self { program, _server: server, sandbox, display, window: String::new() };
        desktop.find_window();
        desktop
    }

    /// Kills the program as `kill -9` does, unless it has ended, and starts it again.
    pub fn restart(&mut self, arguments: &str) {
        let _ = self.program.0.kill();
        self.program.0.wait().unwrap();
        eventually("the window to go", || {
            self.xdotool("search --name toruslife:").is_empty().then_some(())
        });
        self.program = launch(&self.sandbox, &self.display, arguments, &[]);
        self.find_window();
    }

    fn find_window(&mut self) {
        self.window = eventually("the window", || {
            self.xdotool("search --name toruslife:").lines().next().map(str::to_owned)
        });
        self.xdotool("windowfocus WINDOW mousemove 500 250");
    }

    fn placed(self, top: &str, size: &str) -> Self {
        self.xdotool(&format!("windowmove -- WINDOW 0 {top} windowsize WINDOW {size} mousemove 500 251 mousemove 500 250"));
        self
    }

    /// Types a line, and presses Enter.
    pub fn enter(&self, text: &str) {
        text.split(' ').enumerate().for_each(|(index, word)| {
            self.xdotool(&format!("{}type {word}", if index > 0 { "key space " } else { "" }));
        });
        self.xdotool("key Return");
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
        let row = bytes(first_byte + y * row_bytes, 4 * WORLD_PIXELS[0] as usize);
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
        (0..WORLD_PIXELS[1]).flat_map(lit_in_row).collect()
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
