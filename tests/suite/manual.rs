//! Runs the commands of the manual, and checks its links. `CONTRIBUTING.md` explains the markers.

use std::path::{Path, PathBuf};
use std::process::Command;

use itertools::Itertools;

use crate::desktop::Desktop;
use crate::support::{Output, Sandbox, eventually, finish};

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

/// With `--help` at the end, clap checks the options before it and runs nothing.
const CHECK_OPTIONS_ONLY: &str = r#"
toruslife() { "$0" "$@" --help && echo "options checked"; }
srun() { while [[ $1 != toruslife ]]; do shift; done; "$@"; }
"#;

fn pages() -> Vec<(PathBuf, String)> {
    let folders = [PathBuf::from(ROOT), Path::new(ROOT).join("docs")];
    let entries = folders.iter().flat_map(|folder| std::fs::read_dir(folder).unwrap());
    let paths = entries.map(|entry| entry.unwrap().path());
    paths
        .filter(|path| path.extension().is_some_and(|end| end == "md"))
        .sorted()
        .map(|path| (path.clone(), std::fs::read_to_string(path).unwrap()))
        .collect()
}

struct CodeBlock<'a> {
    /// The text of the HTML comment just above it, or nothing.
    marker: &'a str,
    language: &'a str,
    text: &'a str,
}

fn code_blocks(page: &str) -> Vec<CodeBlock<'_>> {
    let parts: Vec<&str> = page.split("\n```").collect();
    assert!(parts.len() % 2 == 1, "a code block is not closed");
    let blocks = parts.as_chunks().0.iter().map(|[prose, block]| {
        let comment = prose.lines().last().and_then(|line| line.strip_prefix("<!-- "));
        let (language, text) = block.split_once('\n').unwrap();
        CodeBlock { marker: comment.unwrap_or_default().trim_end_matches(" -->"), language, text }
    });
    blocks.collect()
}

/// The commands that mention the program, each on one line and without its comment. A loop is one command.
fn commands(script: &str) -> Vec<String> {
    let script = script.replace("\\\n", "").replace("; do\n", "; do ").replace("\ndone", "; done");
    let lines = script.lines().map(|line| line.split('#').next().unwrap().trim());
    lines
        .filter(|line| line.split(' ').any(|word| word == "toruslife"))
        .map(str::to_owned)
        .collect()
}

fn bash(sandbox: &Sandbox, script: &str) -> Output {
    let mut command = Command::new("bash");
    let program = env!("CARGO_BIN_EXE_toruslife");
    finish(sandbox.isolate(&mut command).args(["-eo", "pipefail", "-c", script, program]), "")
}

/// The window has a folder of its own, so it gets the page's files by their full paths.
fn open_and_quit_a_window(sandbox: &Sandbox, command: &str) {
    let mut words = command.split_whitespace().skip(1).map(|word| match sandbox.path(word) {
        path if path.is_file() => path.display().to_string(),
        _ => word.to_owned(),
    });
    let mut desktop = Desktop::open(&words.join(" "));
    let status = eventually("the window to close", || {
        desktop.xdotool("windowfocus WINDOW key ctrl+q");
        desktop.program.0.try_wait().unwrap()
    });
    assert!(status.success());
}

fn open_and_quit_in_a_terminal(sandbox: &Sandbox, command: &str) {
    // The server of the last command may still be exiting, so each has its own socket.
    let folder = Sandbox::new();
    let socket = folder.path("socket").display().to_string();
    let tmux = |arguments: &str| {
        let script =
            format!("unset TMUX; LC_ALL=C.UTF-8 tmux -f /dev/null -S '{socket}' {arguments}");
        bash(sandbox, &script)
    };
    let command = command.replacen("toruslife", "'$0'", 1);
    tmux(&format!("new-session -d \"timeout --foreground 60 {command}; echo \\$? > code\""))
        .success();
    eventually("the terminal view", || {
        let is_open = tmux("display-message -p '#{alternate_on}'").success().stdout.trim() == "1";
        is_open.then_some(())
    });
    tmux("send-keys C-q").success();
    let code = eventually("the exit code", || sandbox.bytes("code").first().copied());
    assert_eq!(char::from(code), '0');
    std::fs::remove_file(sandbox.path("code")).unwrap();
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum RunAs {
    Headless,
    Window,
    Terminal,
    OptionsOnly,
}

/// Also returns the standard output of a headless command.
fn run(sandbox: &Sandbox, command: &str) -> (RunAs, String) {
    if command.contains("--terminal") {
        open_and_quit_in_a_terminal(sandbox, command);
        return (RunAs::Terminal, String::new());
    }
    let output = match command.split_once("mpirun -n 2 --bind-to none toruslife ") {
        Some((_, arguments)) if cfg!(feature = "mpi") => sandbox.run_ranks(2, arguments),
        Some((_, arguments)) => sandbox.run(arguments),
        None => bash(sandbox, &format!("toruslife() {{ \"$0\" \"$@\"; }}; {command}")),
    };
    if output.stderr.contains("cannot open a window") {
        open_and_quit_a_window(sandbox, command);
        return (RunAs::Window, String::new());
    }
    (RunAs::Headless, output.success().stdout)
}

#[test]
fn every_command_in_the_manual_works() {
    let mut done = Vec::new();
    for (path, page) in pages() {
        let (sandbox, mut printed) = (Sandbox::new(), String::new());
        for CodeBlock { marker, language, text } in code_blocks(&page) {
            eprintln!("{}:\n{text}", path.display());
            match (language, marker.split_once(": ").unwrap_or((marker, ""))) {
                ("sh", ("", _)) => {
                    for command in commands(text) {
                        let (run_as, stdout) = run(&sandbox, &command);
                        done.push(run_as);
                        printed = stdout;
                    }
                }
                ("sh", ("not run", _)) => {
                    let output = bash(&sandbox, &format!("{CHECK_OPTIONS_ONLY}{text}")).success();
                    let checked = output.stdout.matches("options checked").count();
                    assert_eq!(checked, commands(text).len());
                    done.push(RunAs::OptionsOnly);
                }
                ("text", ("output", _)) => {
                    for line in text.lines() {
                        let words = || line.split_whitespace();
                        let is_printed =
                            printed.lines().any(|at| at.split_whitespace().eq(words()));
                        assert!(is_printed, "no `{line}` in:\n{printed}");
                    }
                }
                ("text", ("file", name)) => sandbox.write(name, text),
                ("text", ("not commands", _))
                | ("rust" | "toml" | "python" | "pycon" | "html", ("", _)) => {}
                ("text", ("", _)) => assert!(commands(text).is_empty(), "this is not run: {text}"),
                _ => panic!("cannot test a block of `{language}` with the marker `{marker}`"),
            }
        }
    }
    for run_as in [RunAs::Headless, RunAs::Window, RunAs::Terminal, RunAs::OptionsOnly] {
        assert!(done.contains(&run_as), "the manual has no command of the kind {run_as:?}");
    }
}

/// As GitHub makes it from a heading.
fn anchor(heading: &str) -> String {
    let kept = heading.chars().filter(|sign| sign.is_alphanumeric() || " -_".contains(*sign));
    kept.collect::<String>().trim().to_lowercase().replace(' ', "-")
}

#[test]
fn every_link_and_source_path_in_the_manual_exists() {
    let (mut checked, mut broken) = (0, Vec::new());
    for (path, page) in pages() {
        let prose: String = page.split("\n```").step_by(2).collect();
        let links = prose.split("](").skip(1).map(|rest| rest.split(')').next().unwrap());
        let links = links.filter(|link| !link.contains("://")).map(|link| {
            let (file, wanted) = link.split_once('#').unwrap_or((link, ""));
            let file = if file.is_empty() { path.clone() } else { path.with_file_name(file) };
            let has_anchor = |target: String| {
                target.lines().any(|line| line.starts_with('#') && anchor(line) == wanted)
            };
            (
                link,
                file.exists()
                    && (wanted.is_empty() || std::fs::read_to_string(file).is_ok_and(has_anchor)),
            )
        });
        let folders = [
            "src/",
            "shaders/",
            "tests/",
            "scripts/",
            "examples/",
            "benches/",
            "levels/",
            "python/",
            "web/page",
            "web/benches",
        ];
        let code = prose.split('`').skip(1).step_by(2).filter_map(|code| code.split(' ').next());
        let sources = code
            .filter(|code| folders.iter().any(|folder| code.starts_with(folder)))
            .map(|source| (source, Path::new(ROOT).join(source).exists()));
        for (target, exists) in links.chain(sources) {
            checked += 1;
            broken.extend((!exists).then(|| format!("{}: {target}", path.display())));
        }
    }
    assert!(checked > 0 && broken.is_empty(), "{broken:#?}");
}
