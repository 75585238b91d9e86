//! The terminal view, in a shell in tmux.

use std::process::Command;

use crate::support::eventually;
use crate::support::{Sandbox, cells_of, finish};

struct Tmux(Sandbox);

impl Tmux {
    /// An 80x24 terminal with no display.
    fn new() -> Self {
        let tmux = Self(Sandbox::new());
        tmux.tell(&["new-session", "-d", "-x", "80", "-y", "24", "sh"]);
        tmux.tell(&["set-option", "set-clipboard", "on"]);
        tmux
    }

    fn tell(&self, arguments: &[&str]) -> String {
        let mut command = Command::new("tmux");
        self.0
            .isolate(&mut command)
            .env_remove("TMUX")
            .env_remove("NO_COLOR")
            .env("LC_ALL", "C.UTF-8");
        finish(command.args(["-f", "/dev/null", "-S", "socket"]).args(arguments), "")
            .success()
            .stdout
    }

    fn types(&self, text: &str) {
        self.tell(&["send-keys", "-l", text]);
    }

    /// The shell then tells the exit code, and whether the line settings are as before.
    fn start(&self, arguments: &str) {
        let program = env!("CARGO_BIN_EXE_toruslife");
        self.0.write("start", format!("echo $$ > pid; exec '{program}' {arguments}"));
        self.types(
            "clear; a=$(stty -g); sh start; c=$?; [ $a = $(stty -g) ] && echo restored $c.\n",
        );
        self.wait_for("generation");
    }

    fn wait_for(&self, text: &str) -> String {
        eventually(text, || {
            Some(self.tell(&["capture-pane", "-p"])).filter(|screen| screen.contains(text))
        })
    }

    fn wait_until_restored(&self, code: i32) {
        self.wait_for(&format!("restored {code}."));
        let modes =
            self.tell(&["display-message", "-p", "#{alternate_on}#{mouse_any_flag}#{cursor_flag}"]);
        assert_eq!(modes.trim(), "001");
    }

    /// As a terminal reports it, from column and row 0.
    fn drags(&self, button: u8, [from, to]: [[u8; 2]; 2]) {
        let event =
            |code: u8, [x, y]: [u8; 2], end: char| format!("\x1b[<{code};{};{}{end}", x + 1, y + 1);
        self.types(
            &[event(button, from, 'M'), event(button + 32, to, 'M'), event(button, to, 'm')]
                .concat(),
        );
    }
}

impl Drop for Tmux {
    fn drop(&mut self) {
        let _ = Command::new("tmux")
            .args(["-S", "socket", "kill-server"])
            .current_dir(self.0.0.path())
            .status();
    }
}

#[test]
fn a_user_steps_zooms_draws_pastes_and_saves_in_a_terminal() {
    let tmux = Tmux::new();
    // With no display it is the default. The world fills the 160x88 dots, with 0,0 in column 40 of row 11.
    tmux.start("blinker,0,0 --size 160x88 --paused --engine cpu");
    let row = |screen: &str, row: usize| screen.lines().nth(row).unwrap().to_owned();
    let at = |column: usize, text: &str| format!("{}{text}", " ".repeat(column));
    assert_eq!(row(&tmux.wait_for("⠉⠁"), 11), at(40, "⠉⠁"));
    tmux.types(" ");
    assert_eq!(row(&tmux.wait_for("generation 1 "), 11), at(40, "⠘"));
    tmux.types(",]]");
    assert_eq!(row(&tmux.wait_for("⣿⣿⣿⣿⣿⣿"), 11), at(40, "⣿⣿⣿⣿⣿⣿"));
    assert!(tmux.tell(&["capture-pane", "-p", "-e"]).contains("\x1b[38;"));
    tmux.drags(0, [[10, 5], [20, 8]]);
    tmux.wait_for(&format!("\n{}\n", at(50, "⣿⣿⣿⣿⣿⣿")));
    tmux.types("dm1");
    tmux.wait_for(&format!("\n{}\n", at(40, "▀▀▀")));

    tmux.drags(2, [[0, 0], [9, 0]]);
    tmux.wait_for("population 13");
    tmux.tell(&["set-buffer", "#N Glider\nx = 3, y = 3, rule = B3/S23\nbo$2bo$3o!\n"]);
    tmux.tell(&["paste-buffer", "-p"]);
    tmux.drags(0, [[20, 2]; 2]);
    tmux.wait_for("population 18");
    tmux.types("a\x03");
    eventually("the copy", || tmux.tell(&["show-buffer"]).contains("10o4$21bo$").then_some(()));
    tmux.types("uB9\r");
    tmux.wait_for("cannot use the rule `B9`");
    tmux.types("\x15HighLife\rh");
    tmux.wait_for("Ctrl+N         New empty world");
    tmux.tell(&["send-keys", "NPage", "NPage", "NPage", "NPage", "NPage", "NPage"]);
    tmux.wait_for("Braille or half blocks");
    tmux.types("hq");
    tmux.wait_for("Save your drawing first?");
    tmux.types("ymine\r");
    tmux.wait_until_restored(0);
    let saved = tmux.0.read("mine.rle");
    assert!(saved.contains("rule = B36/S23:T160,88"));
    assert_eq!(cells_of(&saved.parse().unwrap()).len(), 18);
}

#[test]
fn a_user_nudges_identifies_and_compares_in_a_terminal() {
    let tmux = Tmux::new();
    tmux.start("blinker,0,0 --size 160x88 --paused --engine cpu");
    tmux.types("a");
    tmux.tell(&["send-keys", "C-Right", "C-Right", "C-Space"]);
    tmux.wait_for("3 x 3 selected");
    tmux.wait_for(&format!("\n{}⠘\n", " ".repeat(41)));
    tmux.types(":ident\r");
    tmux.wait_for("apgcode        xp2_7");
    tmux.tell(&["send-keys", "Escape"]);
    eventually("the box to close", || {
        (!tmux.tell(&["capture-pane", "-p"]).contains("xp2")).then_some(())
    });
    tmux.types("\\uB3/S\r ");
    tmux.wait_for("*blinker, B3/S23  *blinker, B3/S");
    tmux.wait_for("generation 1   population 2");
    tmux.tell(&["send-keys", "C-PPage"]);
    tmux.wait_for("generation 1   population 3");
    tmux.types("qnn");
    tmux.wait_until_restored(0);
}

#[test]
fn the_terminal_is_restored_on_every_way_out() {
    let tmux = Tmux::new();
    for (signal, code) in [("TERM", 143), ("INT", 130), ("HUP", 129), ("QUIT", 131), ("", 0)] {
        tmux.start("--terminal --engine cpu");
        if signal.is_empty() {
            for size in [["1", "1"], ["80", "24"]] {
                tmux.tell(&["resize-window", "-x", size[0], "-y", size[1]]);
                tmux.types("hi");
                std::thread::sleep(std::time::Duration::from_millis(300));
            }
            tmux.types("\x03");
        } else {
            crate::support::signal(tmux.0.read("pid").trim().parse().unwrap(), signal);
        }
        tmux.wait_until_restored(code);
    }
}

#[test]
fn with_no_display_and_no_terminal_one_frame_is_printed() {
    let sandbox = Sandbox::new();
    let output = sandbox.run("glider").success();
    assert!(output.stderr.contains("toruslife run"));
    let rows: Vec<&str> = output.stdout.lines().filter(|line| line.contains('O')).collect();
    let left = rows[2].find('O').unwrap();
    assert_eq!(
        rows.iter().map(|row| &row[left..left + 4]).collect::<Vec<_>>(),
        [".O..", "..O.", "OOO."]
    );
    assert!(sandbox.run("").success().stdout.matches('O').count() > 500);
    sandbox.run("--terminal").fails(2, "toruslife run");
}

#[test]
fn a_user_loses_and_wins_a_level_in_a_terminal() {
    let tmux = Tmux::new();
    tmux.start("play");
    let screen = tmux.wait_for("Level 1: Fourth Corner   0 cells   par 3");
    tmux.types("\r");
    tmux.wait_for("Lost");
    tmux.types("\r");
    // The cursor starts at 5,3, and the goal is at 7,5.
    tmux.tell(&["send-keys", "Right", "Down", "x", "Right", "x"]);
    tmux.wait_for("2 cells");
    let (row, line) = screen.lines().enumerate().find(|(_, line)| line.contains("++<>")).unwrap();
    tmux.drags(0, [[line.find("<>").unwrap() as u8 - 1, row as u8]; 2]);
    tmux.wait_for("##<>");
    tmux.types("\r");
    tmux.wait_for("Won at generation 1 with 3 cells, at par");
    tmux.types("\r");
    tmux.wait_for("Level 2");
    tmux.types("q");
    tmux.wait_until_restored(0);
    assert_eq!(tmux.0.json("play 1")["best"], 3);
}

#[test]
fn a_paste_without_brackets_runs_no_commands_and_a_hang_up_loses_no_drawing() {
    let tmux = Tmux::new();
    tmux.start("block,0,0 --size 160x88 --paused --engine cpu");
    for (text, column, population) in
        [("#N Glider\nx = 3, y = 3, rule = B3/S23\nbo$2bo$3o!\n", 9, 9), ("OOO\nO..\n", 20, 13)]
    {
        tmux.tell(&["set-buffer", text]);
        tmux.tell(&["paste-buffer"]);
        tmux.drags(0, [[column, 2]; 2]);
        tmux.wait_for(&format!("generation 0   population {population}"));
    }
    // On a Russian keyboard, this is the key with the full stop.
    tmux.types("ю");
    tmux.wait_for("generation 1   population 13");
    tmux.tell(&["kill-session"]);
    let saved = eventually("the drawing", || {
        Some(tmux.0.bytes("toruslife-0001.rle")).filter(|bytes| !bytes.is_empty())
    });
    assert_eq!(cells_of(&String::from_utf8(saved).unwrap().parse().unwrap()).len(), 13);
}

#[test]
fn tilings_and_sprouts_are_stepped_in_a_terminal() {
    let tmux = Tmux::new();
    tmux.start("penrose --tiles 500 --paused --engine cpu");
    tmux.types("   ");
    assert!(tmux.wait_for("generation 3 ").contains(['▀', '▄', '█']));
    tmux.types("q");
    tmux.wait_until_restored(0);

    tmux.start("sprout --size 64 --seed 1 --paused --checkpoint w.ckpt");
    tmux.types("   ");
    tmux.wait_for("generation 3 ");
    tmux.types("q");
    tmux.wait_until_restored(0);
    let hash = |world: &str| tmux.0.json(&format!("sprout {world}"))["hash"].clone();
    assert_eq!(hash("w.ckpt"), hash("--size 64 --seed 1 --gens 3"));
}
