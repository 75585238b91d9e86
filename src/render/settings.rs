//! The colours that the user has kept, in `settings.toml`. A file with any fault is neither used
//! nor changed.

use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use toml_edit::{Document, Value};

use super::style::Style;
use super::theme::Theme;
use crate::error::{Error, Result};
use crate::folders;
use crate::format::atomic::AtomicFile;
use crate::platform::fs::File;
use crate::rule::colour::Colour;

const VERSION: i64 = 1;

fn path() -> Option<PathBuf> {
    Some(folders::settings()?.join("settings.toml"))
}

pub(crate) fn load() -> Result<Style> {
    path().map_or(Ok(Style::DEFAULT), |path| Ok(read(&path)?.1))
}

/// Comments in the file stay. Returns its path.
pub(crate) fn save(style: &Style) -> Result<PathBuf> {
    let path = path().ok_or_else(|| Error::System("there is no folder for settings".to_owned()))?;
    let mut document = read(&path)?.0.into_mut();
    let spelled = |[red, green, blue]: [u8; 3]| format!("#{red:02x}{green:02x}{blue:02x}").into();
    let values: [(&str, Option<Value>); 4] = [
        ("version", Some(VERSION.into())),
        ("theme", Some(style.theme.name.into())),
        ("alive", style.alive.map(spelled)),
        ("dead", style.dead.map(spelled)),
    ];
    for (key, value) in values {
        let Some(mut value) = value else {
            document.remove(key);
            continue;
        };
        if let Some(old) = document.get(key).and_then(|item| item.as_value()) {
            *value.decor_mut() = old.decor().clone();
        }
        document[key] = value.into();
    }
    AtomicFile::write_text(&path, &document.to_string())?;
    Ok(path)
}

fn read(path: &Path) -> Result<(Document<String>, Style)> {
    let parsed = match File::open(path).and_then(io::read_to_string) {
        Err(error) if error.kind() == ErrorKind::NotFound => parse(""),
        text => text.map_err(|error| error.to_string()).and_then(|text| parse(&text)),
    };
    parsed.map_err(|reason| invalid!("{} is not used: {reason}", path.display()))
}

fn parse(text: &str) -> Result<(Document<String>, Style), String> {
    let at = |span: Option<std::ops::Range<usize>>, reason: &str| {
        let before = text.bytes().take(span.unwrap_or_default().start);
        format!("line {}: {reason}", 1 + before.filter(|&byte| byte == b'\n').count())
    };
    let document =
        Document::parse(text.to_owned()).map_err(|error| at(error.span(), error.message()))?;
    let mut style = Style::DEFAULT;
    for (key, value) in document.iter() {
        let taken = match (key, value.as_str()) {
            ("version", _) if value.as_integer() == Some(VERSION) => Ok(()),
            ("version", _) => Err(format!("this toruslife reads version {VERSION}")),
            ("theme", Some(name)) => Theme::named(name).map(|theme| style.theme = theme),
            ("alive", Some(text)) => colour(text).map(|colour| style.alive = Some(colour)),
            ("dead", Some(text)) => colour(text).map(|colour| style.dead = Some(colour)),
            _ => {
                Err("the settings are theme, alive and dead, each with a text in quotes".to_owned())
            }
        };
        taken.map_err(|reason| at(document.key(key).and_then(|key| key.span()), &reason))?;
    }
    Ok((document, style))
}

/// As CSS spells it, such as `#ff8000` or `navy`. The `#`, which shells dislike, may be left out.
pub(crate) fn colour(text: &str) -> Result<Colour, String> {
    match csscolorparser::parse(text).map(|colour| colour.to_rgba8()) {
        Ok([red, green, blue, u8::MAX]) => Ok([red, green, blue]),
        _ => Err("expected an opaque colour such as ff8000, #f80 or navy".to_owned()),
    }
}
