//! Feeds raw frames to an installed ffmpeg.

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, ErrorKind, Read, Seek, Write};
use std::path::Path;
use std::process::{Child, Command, Stdio};

use crate::format::atomic::AtomicFile;

/// Players want even sides and this pixel format. Without tags they guess the colours from the
/// size, while ffmpeg would convert by BT.601.
const OUTPUT_OPTIONS: [[&str; 2]; 6] = [
    ["-vf", "pad=ceil(iw/2)*2:ceil(ih/2)*2,scale=out_color_matrix=bt709:out_range=tv"],
    ["-pix_fmt", "yuv420p"],
    ["-colorspace", "bt709"],
    ["-color_primaries", "bt709"],
    ["-color_trc", "iec61966-2-1"],
    ["-color_range", "tv"],
];

/// Ends ffmpeg if the film is abandoned, before its file is removed.
struct ChildGuard(Child);

impl Drop for ChildGuard {
    fn drop(&mut self) {
        // It has ended already, unless the film is of no more use.
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

pub(super) struct Ffmpeg {
    process: ChildGuard,
    /// A file, since a pipe that nobody reads would fill up.
    errors: File,
    film: AtomicFile,
}

impl Ffmpeg {
    pub fn start(
        path: &Path,
        container: &str,
        [width, height]: [u32; 2],
        frames_per_second: u32,
    ) -> io::Result<Self> {
        let (film, errors) = (AtomicFile::create(path)?, tempfile::tempfile()?);
        // Without the protocol, a name could be taken for an option or an address.
        let mut output = OsString::from("file:");
        output.push(film.temporary_path());
        let mut command = Command::new("ffmpeg");
        command.args(["-loglevel", "error", "-f", "rawvideo", "-pix_fmt", "rgb24"]);
        command.args(["-s", &format!("{width}x{height}"), "-r", &frames_per_second.to_string()]);
        command
            .args(["-i", "pipe:0"])
            .args(OUTPUT_OPTIONS.as_flattened())
            .args(["-f", container, "-y"])
            .arg(output);
        command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(errors.try_clone()?);
        let process = command.spawn().map_err(|error| match error.kind() {
            ErrorKind::NotFound => io::Error::other(
                "video needs ffmpeg, which is not on the PATH\ninstall it, or make a GIF instead",
            ),
            _ => io::Error::other(format!("ffmpeg does not start: {error}")),
        })?;
        Ok(Self { process: ChildGuard(process), errors, film })
    }

    /// Closes its input and waits for it.
    fn outcome(&mut self) -> io::Result<()> {
        let status = self.process.0.wait()?;
        if status.success() {
            return Ok(());
        }
        let mut text = Vec::new();
        self.errors.rewind()?;
        self.errors.read_to_end(&mut text)?;
        let first = String::from_utf8_lossy(&text).lines().next().map(str::to_owned);
        Err(io::Error::other(format!("ffmpeg failed: {}", first.unwrap_or(status.to_string()))))
    }

    pub fn finish(mut self) -> io::Result<()> {
        self.outcome().and_then(|()| self.film.commit())
    }
}

impl Write for Ffmpeg {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let input = self.process.0.stdin.as_mut().ok_or(ErrorKind::BrokenPipe)?;
        match input.write(bytes) {
            Err(error) if error.kind() == ErrorKind::BrokenPipe => self.outcome().and(Err(error)),
            written => written,
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
