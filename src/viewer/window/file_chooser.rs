//! The folder and the list of the dialogs that open and save, where the system has no dialog.

use std::io;
use std::path::{Path, PathBuf};

use egui::{Button, Frame, Label, RichText, ScrollArea, Ui};

use super::visuals::{ACCENT, ERROR, INSET, TEXT};
use crate::viewer::control::commands::Prompt;
use crate::viewer::control::commands::{Command, Source};
use crate::viewer::grid::questions::typed_path;

const LIST_HEIGHT: f32 = 260.0;

/// The height of the rest of the dialog.
const OTHER_HEIGHT: f32 = 220.0;

/// In a window of this height.
pub(super) fn list_height(room: f32) -> f32 {
    (room - OTHER_HEIGHT).clamp(44.0, LIST_HEIGHT)
}

pub(super) fn list_frame() -> Frame {
    Frame::new().fill(INSET).corner_radius(4).inner_margin(4)
}

pub(super) struct FileEntry {
    pub name: String,
    pub path: PathBuf,
    pub is_folder: bool,
}

/// Folders come first. Hidden files are left out.
pub(super) fn entries_of(folder: &Path) -> io::Result<Vec<FileEntry>> {
    let entry = |found: std::fs::DirEntry| {
        let (name, path) = (found.file_name().to_string_lossy().into_owned(), found.path());
        // A pipe or a device would never finish opening.
        let kind = path.metadata().ok().filter(|kind| kind.is_dir() || kind.is_file())?;
        (!name.starts_with('.')).then_some(FileEntry { name, path, is_folder: kind.is_dir() })
    };
    let mut entries: Vec<FileEntry> = folder.read_dir()?.flatten().filter_map(entry).collect();
    entries.sort_by_cached_key(|entry| (!entry.is_folder, entry.name.to_lowercase()));
    Ok(entries)
}

pub(super) struct FileChooser {
    folder: PathBuf,
    /// Read when first shown.
    entries: Option<io::Result<Vec<FileEntry>>>,
}

impl Default for FileChooser {
    fn default() -> Self {
        Self { folder: std::env::current_dir().unwrap_or_default(), entries: None }
    }
}

impl FileChooser {
    pub fn name_of(path: &str) -> String {
        Path::new(path).file_name().unwrap_or_default().to_string_lossy().into_owned()
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    pub fn refresh(&mut self) {
        self.entries = None;
    }

    fn enter(&mut self, folder: PathBuf) {
        (self.folder, self.entries) = (folder.canonicalize().unwrap_or(folder), None);
    }

    /// A click on a file gives `name` its name. Returns whether that was a double click.
    pub fn show(&mut self, ui: &mut Ui, name: &mut String, room: f32) -> bool {
        let (mut next_folder, mut is_chosen) = (None, false);
        ui.horizontal(|ui| {
            for (text, folder) in
                [("Up", self.folder.parent().map(Path::to_owned)), ("Home", dirs::home_dir())]
            {
                if ui.add_enabled(folder.is_some(), Button::new(text)).clicked() {
                    next_folder = folder;
                }
            }
            ui.add(Label::new(RichText::new(self.folder.display().to_string()).weak()).truncate());
        });
        let entries = self.entries.get_or_insert_with(|| entries_of(&self.folder));
        let (height, row_height) = (list_height(room), ui.spacing().interact_size.y);
        list_frame().show(ui, |ui| {
            ui.spacing_mut().item_spacing.y = 0.0;
            let entries = entries
                .as_deref()
                .inspect_err(|error| drop(ui.colored_label(ERROR, error.to_string())));
            let entries = entries.unwrap_or_default();
            let list = ScrollArea::vertical().id_salt(&self.folder).auto_shrink(false);
            list.max_height(height).min_scrolled_height(height).show_rows(
                ui,
                row_height,
                entries.len(),
                |ui, rows| {
                    for entry in &entries[rows] {
                        let text = match entry.is_folder {
                            true => RichText::new(format!("{}/", entry.name)).color(ACCENT),
                            false => RichText::new(&entry.name).color(TEXT),
                        };
                        let row = ui.add(Button::selectable(*name == entry.name, text).truncate());
                        if row.clicked() && entry.is_folder {
                            next_folder = Some(entry.path.clone());
                        } else if row.clicked() {
                            is_chosen = row.double_clicked() && *name == entry.name;
                            name.clone_from(&entry.name);
                        }
                    }
                },
            );
        });
        next_folder.into_iter().for_each(|folder| self.enter(folder));
        is_chosen
    }

    /// If the name is a folder, enters it and returns `None`.
    pub fn choose(&mut self, topic: Prompt, name: &str) -> Option<Command> {
        // A listed name may be a lossy form of a path that is not valid Unicode.
        let listed = self.entries.iter().flatten().flatten().find(|entry| entry.name == name);
        let path =
            listed.map_or_else(|| self.folder.join(typed_path(name)), |entry| entry.path.clone());
        self.choose_path(topic, path, false)
    }

    /// The system's dialog has asked about replacing a file, but not one with an added extension.
    pub fn choose_path(
        &mut self,
        topic: Prompt,
        path: PathBuf,
        may_replace: bool,
    ) -> Option<Command> {
        if path.is_dir() {
            self.enter(path);
            return None;
        }
        path.parent()
            .filter(|folder| folder.is_dir())
            .into_iter()
            .for_each(|folder| self.enter(folder.to_owned()));
        Some(match topic {
            Prompt::Open => Command::Open(Source::File(path)),
            _ if may_replace && path.extension().is_some() => Command::Overwrite(path),
            _ => Command::Save(path),
        })
    }
}
