//! The one error type of the library.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use unit_prefix::NumberPrefix;

/// An [`Error::Invalid`] with a message as for `format!`.
macro_rules! invalid {
    ($($message:tt)*) => { $crate::Error::Invalid(format!($($message)*)) };
}

/// Returns an [`Error::Invalid`].
macro_rules! bail {
    ($($message:tt)*) => { return Err(invalid!($($message)*)) };
}

/// A result whose error is [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a request failed. The message says what was asked, why not, and what to try.
///
/// ```
/// use toruslife::{Error, Pattern};
///
/// let error = Pattern::named("glidder").unwrap_err();
/// assert!(matches!(error, Error::UnknownPattern { ref known, .. } if known[0] == "glider"));
/// ```
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// An argument is out of range, or contradicts another.
    #[error("{0}")]
    Invalid(String),

    /// The request needs another value of a setting.
    #[error("{reason}")]
    #[non_exhaustive]
    Unsuitable {
        /// Why it cannot be done as it is.
        reason: String,
        /// What to change.
        setting: Setting,
    },

    /// A rule string is malformed, or of a family that is not supported.
    #[error("cannot use the rule `{text}`: {reason}")]
    #[non_exhaustive]
    Rule {
        /// The rule as it was written.
        text: String,
        /// What is wrong with it.
        reason: String,
        /// The setting to change, if the string itself is not at fault.
        setting: Option<Setting>,
    },

    /// The catalogue has no pattern of this name.
    #[error("no pattern is called `{name}`\nthe nearest names are {}", nearest_names(known))]
    #[non_exhaustive]
    UnknownPattern {
        /// The name that was asked for.
        name: String,
        /// The names in the catalogue, nearest first.
        known: Vec<&'static str>,
    },

    /// A zip archive has several patterns, and none of them was named.
    #[error("{} {reason}; open one of these:\n{}", archive.display(), member_paths(archive, members))]
    #[non_exhaustive]
    ChooseMember {
        /// The archive.
        archive: PathBuf,
        /// Why none was opened.
        reason: String,
        /// The names that [`Pattern::open_member`](crate::Pattern::open_member) takes.
        members: Vec<String>,
    },

    /// A pattern file is malformed.
    #[error("{origin}, line {line}, column {column}: {reason}")]
    #[non_exhaustive]
    Format {
        /// Where the text came from, such as a path.
        origin: String,
        /// The line of the fault, from 1.
        line: u64,
        /// The column of the fault in bytes, from 1.
        column: u64,
        /// What is wrong there.
        reason: String,
    },

    /// A file could not be read.
    #[error("cannot read {}: {source}", path.display())]
    #[non_exhaustive]
    Read {
        /// The file.
        path: PathBuf,
        /// What the system said.
        source: io::Error,
    },

    /// A file could not be written. Any file that was at the path is unchanged.
    #[error("cannot write {}: {source}", path.display())]
    #[non_exhaustive]
    Write {
        /// The file.
        path: PathBuf,
        /// What the system said.
        source: io::Error,
    },

    /// There are too many cells for this file format, or they lie too far apart.
    #[error("{format} cannot hold the cells: {reason}; end the name in .{instead}")]
    #[non_exhaustive]
    Unfit {
        /// The name of the format.
        format: &'static str,
        /// Which of its limits they exceed.
        reason: String,
        /// The extension of a format that can hold them.
        instead: &'static str,
    },

    /// The grid does not fit in memory.
    #[error(
        "a {width}x{height} grid needs {} on the {engine} engine, and {} is available\n\
         the largest square that fits is {largest_side}x{largest_side}",
        in_binary_units(*needed_bytes),
        in_binary_units(*available_bytes)
    )]
    #[non_exhaustive]
    TooLarge {
        /// The width that was asked for, in cells.
        width: u32,
        /// The height that was asked for, in cells.
        height: u32,
        /// The name of the engine.
        engine: &'static str,
        /// What the grid takes on that engine.
        needed_bytes: u64,
        /// What the engine may use.
        available_bytes: u64,
        /// The side of the largest square grid that fits.
        largest_side: u32,
    },

    /// The live cells do not fit in the memory that they may take. The world stays usable, at
    /// the last generation that it reached.
    #[error(
        "the pattern does not fit in {} of memory",
        in_binary_units(*cap_bytes)
    )]
    #[non_exhaustive]
    OutOfMemory {
        /// What the world may use.
        cap_bytes: u64,
    },

    /// The operating system refused to allocate memory. The world stays usable.
    #[error("the system refused {} of memory", in_binary_units(*bytes))]
    #[non_exhaustive]
    MemoryRefused {
        /// What was asked for.
        bytes: u64,
    },

    /// The system has no graphics adapter that runs compute shaders.
    #[error("no graphics adapter was found; {DRIVER_ADVICE}")]
    NoAdapter,

    /// This process was forked after its parent had opened a graphics driver.
    #[error(
        "the graphics driver was opened before this process was forked, and cannot be used here"
    )]
    Forked,

    /// The graphics driver failed. The world's cells can no longer be trusted.
    #[error("the graphics driver failed: {0}")]
    Gpu(String),

    /// The operating system refused a resource, such as a thread or a window.
    #[error("{0}")]
    System(String),

    /// An [`Interrupt`](crate::Interrupt) has stopped the call. The world stays usable.
    #[error("it was interrupted")]
    Interrupted,
}

/// The option of a [`WorldBuilder`](crate::WorldBuilder) that an [`Error`] advises to change.
///
/// ```
/// use toruslife::{EngineKind, Setting, World};
///
/// let error = World::builder().size(9, 9).engine(EngineKind::HashLife).build().unwrap_err();
/// assert_eq!(error.setting(), Some(Setting::Engine));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Setting {
    /// [`size`](crate::WorldBuilder::size)
    Size,
    /// [`rule`](crate::WorldBuilder::rule)
    Rule,
    /// [`rules_folder`](crate::WorldBuilder::rules_folder)
    RulesFolder,
    /// [`engine`](crate::WorldBuilder::engine)
    Engine,
    /// [`memory`](crate::WorldBuilder::memory)
    Memory,
}

fn nearest_names(known: &[&str]) -> String {
    const SUGGESTIONS: usize = 5;
    known[..known.len().min(SUGGESTIONS)].join(", ")
}

/// A line for each, which a shell reads as one word.
fn member_paths(archive: &Path, members: &[String]) -> String {
    let path = |member| crate::text::shell_word(&format!("{}:{member}", archive.display()));
    members.iter().map(path).collect::<Vec<_>>().join("\n")
}

pub(crate) fn in_binary_units(bytes: u64) -> String {
    match NumberPrefix::binary(bytes as f64) {
        NumberPrefix::Standalone(count) => format!("{count} B"),
        NumberPrefix::Prefixed(prefix, count) => format!("{count:.2} {prefix}B"),
    }
}

impl Error {
    /// The setting to change so that the request may succeed, if there is one.
    pub fn setting(&self) -> Option<Setting> {
        match self {
            Self::Unsuitable { setting, .. } => Some(*setting),
            Self::Rule { setting, .. } => *setting,
            Self::OutOfMemory { .. } => Some(Setting::Memory),
            _ => None,
        }
    }

    pub(crate) fn needs(setting: Setting, reason: String) -> Self {
        Self::Unsuitable { reason, setting }
    }

    /// A very long rule is cut short.
    pub(crate) fn of_rule(text: &str, reason: impl Into<String>, setting: Option<Setting>) -> Self {
        Self::Rule { text: format!("{text:.200}"), reason: reason.into(), setting }
    }

    pub(crate) fn refused(bytes: u64) -> Self {
        Self::MemoryRefused { bytes }
    }

    /// Converts an I/O error. If it only wraps one of ours, that is unwrapped.
    pub(crate) fn writing(path: &Path) -> impl Fn(io::Error) -> Self + Copy {
        move |source| {
            source.downcast().unwrap_or_else(|source| Self::Write { path: path.to_owned(), source })
        }
    }

    /// The same for readers.
    pub(crate) fn reading(path: &Path) -> impl Fn(io::Error) -> Self + Copy {
        move |source| {
            source.downcast().unwrap_or_else(|source| Self::Read { path: path.to_owned(), source })
        }
    }

    /// For an output path that is refused before any work is done, which counts as bad input.
    pub(crate) fn unwritable(path: &Path) -> impl Fn(io::Error) -> Self + Copy {
        move |source| Self::Invalid(Self::writing(path)(source).to_string())
    }

    pub(crate) fn if_set(cancelled: &AtomicBool) -> Result<()> {
        crate::platform::thread::yield_if_due();
        if cancelled.load(Relaxed) { Err(Self::Interrupted) } else { Ok(()) }
    }

    /// The first line, without the advice that follows it.
    pub(crate) fn headline(&self) -> Option<String> {
        self.to_string().lines().next().map(str::to_owned)
    }

    pub(crate) fn is_lack_of_memory(&self) -> bool {
        matches!(self, Self::TooLarge { .. } | Self::OutOfMemory { .. })
    }
}

/// Wraps the error so that it can pass through readers, writers and encoders.
impl From<Error> for io::Error {
    fn from(error: Error) -> Self {
        Self::other(error)
    }
}

/// How to get an adapter on this platform.
pub(crate) const DRIVER_ADVICE: &str = if cfg!(target_os = "linux") {
    "install a Vulkan driver (Debian, Ubuntu: apt install mesa-vulkan-drivers libvulkan1)"
} else {
    "install or update the graphics driver"
};
