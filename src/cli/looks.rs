//! The colours that the options and the settings file ask for. Options win.

use std::io::ErrorKind;
use std::path::PathBuf;

use clap::Args;
use toml::de::{DeTable, DeValue};

use super::console;
use crate::folders;
use crate::render::theme::{Theme, colour};
use crate::rule::colour::Colour;

const SETTINGS_VERSION: &str = "1";

#[derive(Args, Clone, Copy, Default)]
#[command(next_help_heading = "Looks")]
pub(super) struct Looks {
    /// night, paper, amber, ocean, neon, mono, or clear (safe for colour-blind eyes) [default: night]
    #[arg(long, value_parser = Theme::named)]
    theme: Option<Theme>,

    /// The colour of live cells, such as ff8000 or navy
    #[arg(long, value_name = "COLOUR", value_parser = colour)]
    alive: Option<Colour>,

    /// The colour of dead cells
    #[arg(long, value_name = "COLOUR", value_parser = colour)]
    dead: Option<Colour>,
}

impl Looks {
    pub fn resolve(self) -> Theme {
        let theme = self.theme.unwrap_or_else(|| {
            let saved = settings_path().map(saved_looks).unwrap_or_default();
            saved.theme.unwrap_or(Theme::DEFAULT).with(saved.alive, saved.dead)
        });
        theme.with(self.alive, self.dead)
    }
}

fn settings_path() -> Option<PathBuf> {
    Some(folders::settings()?.join("settings.toml"))
}

/// A file with any fault is passed over as a whole.
fn saved_looks(path: PathBuf) -> Looks {
    let looks = match std::fs::read_to_string(&path) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Looks::default(),
        text => text.map_err(|error| error.to_string()).and_then(|text| parse(&text)),
    };
    looks.unwrap_or_else(|reason| {
        console::tell(&format!("warning: {} is not used: {reason}", path.display()));
        Looks::default()
    })
}

fn parse(text: &str) -> Result<Looks, String> {
    let at = |offset: usize, reason: &str| {
        let line = 1 + text.bytes().take(offset).filter(|&byte| byte == b'\n').count();
        format!("line {line}: {reason}")
    };
    let table = DeTable::parse(text)
        .map_err(|error| at(error.span().map_or(0, |span| span.start), error.message()))?;
    let mut looks = Looks::default();
    for (key, value) in table.get_ref() {
        let taken = match (key.get_ref().as_ref(), value.get_ref()) {
            ("version", DeValue::Integer(version)) if version.as_str() == SETTINGS_VERSION => {
                Ok(())
            }
            ("version", _) => Err(format!("this toruslife reads version {SETTINGS_VERSION}")),
            ("theme", DeValue::String(name)) => {
                Theme::named(name).map(|theme| looks.theme = Some(theme))
            }
            ("alive", DeValue::String(text)) => {
                colour(text).map(|colour| looks.alive = Some(colour))
            }
            ("dead", DeValue::String(text)) => colour(text).map(|colour| looks.dead = Some(colour)),
            _ => {
                Err("the settings are theme, alive and dead, each with a text in quotes".to_owned())
            }
        };
        taken.map_err(|reason| at(key.span().start, &reason))?;
    }
    Ok(looks)
}
