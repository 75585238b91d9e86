//! The catalogue, the user's own patterns, and the patterns of an installed Golly.

use std::path::Path;

use egui::{
    Align, Button, CollapsingHeader, Label, Layout, Mesh, Rect, RichText, Sense, Ui, Vec2, vec2,
};

use super::widgets::{Form, action, field, remark, title};
use crate::folders;
use crate::pattern::Pattern;
use crate::pattern::catalogue::{CatalogueEntry, Category, ENTRIES};
use crate::platform::fs;
use crate::user_patterns;
use crate::viewer::control::commands::{Command, Pasting, Prompt, Source};
use crate::viewer::window::file_chooser::{FileEntry, entries_of};
use crate::viewer::window::visuals::opaque;

const THUMBNAIL: f32 = 44.0;
const MAX_THUMBNAIL_BYTES: u64 = 1 << 16;
const MAX_THUMBNAIL_CELLS: u64 = 10_000;

/// Symbolic links could form a loop.
const MAX_DEPTH: u32 = 6;

/// Golly keeps these among its patterns.
const NO_PATTERNS: [&str; 4] = [".lua", ".py", ".pl", ".html"];

struct FolderNode {
    entry: FileEntry,
    children: Vec<Self>,
}

fn folder_tree(folder: &Path, depth: u32) -> Vec<FolderNode> {
    let node = |entry: FileEntry| {
        let is_read = entry.is_folder && depth < MAX_DEPTH;
        let children = if is_read { folder_tree(&entry.path, depth + 1) } else { Vec::new() };
        let is_pattern =
            !entry.is_folder && !NO_PATTERNS.iter().any(|end| entry.name.ends_with(end));
        (is_pattern || !children.is_empty()).then_some(FolderNode { entry, children })
    };
    entries_of(folder).into_iter().flatten().filter_map(node).collect()
}

#[derive(Default)]
pub(super) struct PatternsPage {
    search: String,
    /// Read when the page is first shown.
    golly: Option<Vec<FolderNode>>,
    built_in: Vec<Pattern>,
    /// Read again after each command, which may have added one.
    own: Option<(u64, Vec<OwnPattern>)>,
}

struct OwnPattern {
    file: user_patterns::UserPattern,
    /// `None` if it is too large to read for a thumbnail, or cannot be read.
    cells: Option<Pattern>,
}

/// Keeps the cells that are known already.
fn own_patterns(mut known: Vec<OwnPattern>) -> Vec<OwnPattern> {
    let own = |file: user_patterns::UserPattern| {
        let old = known.extract_if(.., |old| old.file.path == file.path).next();
        old.unwrap_or_else(|| {
            let is_small = fs::size(&file.path).is_some_and(|bytes| bytes <= MAX_THUMBNAIL_BYTES);
            let cells = is_small.then(|| Pattern::open(&file.path).ok()).flatten();
            OwnPattern { cells: cells.filter(|it| it.population() <= MAX_THUMBNAIL_CELLS), file }
        })
    };
    user_patterns::list().into_iter().map(own).collect()
}

impl PatternsPage {
    pub fn show(&mut self, ui: &mut Ui, form: &mut Form) {
        field(ui, &mut self.search, "Search", 0.0);
        let search = self.search.to_lowercase();
        let matches = |text: &str| {
            let text = text.to_lowercase();
            search.split_whitespace().all(|word| text.contains(word))
        };
        let is_searching = !search.trim().is_empty();
        let in_golly = || {
            folders::of_golly("Patterns").iter().flat_map(|folder| folder_tree(folder, 0)).collect()
        };
        let golly = self.golly.get_or_insert_with(in_golly);
        if self.built_in.is_empty() {
            self.built_in = ENTRIES.iter().map(CatalogueEntry::pattern).collect();
        }
        let changes = form.controller.view.changes;
        let own = match self.own.take() {
            Some((seen, own)) if seen == changes || form.controller.is_running() => (seen, own),
            old => (changes, own_patterns(old.map(|(_, own)| own).unwrap_or_default())),
        };
        let own =
            self.own.insert(own).1.iter().filter(|it| matches(&it.file.name)).map(|it| Entry {
                name: &it.file.name,
                description: "",
                cells: it.cells.as_ref(),
                source: Source::File(it.file.path.clone()),
            });
        let built_in = Category::ALL.map(|category| {
            let is_wanted = |(entry, _): &(&CatalogueEntry, &Pattern)| {
                let words =
                    [entry.name, entry.description, category.name(), &entry.aliases.join(" ")];
                entry.category == category && matches(&words.join(" "))
            };
            let entries =
                ENTRIES.iter().zip(&self.built_in).filter(is_wanted).map(|(entry, cells)| {
                    let (name, description) = (entry.name, entry.description);
                    Entry { name, description, cells: Some(cells), source: Source::Named(name) }
                });
            (category.name(), entries.collect::<Vec<_>>())
        });
        let mut sections = Vec::from_iter([("Yours", own.collect())].into_iter().chain(built_in));
        sections.retain(|(_, entries)| !entries.is_empty());
        remark(ui, "Click a picture, and then the world, to paste it.");
        for (heading, entries) in &sections {
            let header = CollapsingHeader::new(format!("{heading} ({})", entries.len()));
            header
                .id_salt((heading, is_searching))
                .default_open(is_searching || matches!(*heading, "Yours" | "Eaters"))
                .show_unindented(ui, |ui| {
                    entries.iter().for_each(|entry| show_entry(ui, form, entry));
                });
        }
        if is_searching {
            let mut files = Vec::new();
            find_files(golly, "", &matches, &mut files);
            if !files.is_empty() || sections.is_empty() {
                title(ui, if files.is_empty() { "Nothing found" } else { "In Golly's folders" });
            }
            ui.spacing_mut().item_spacing.y = 0.0;
            return files.into_iter().for_each(|file| show_file(ui, form, file));
        }
        if !golly.is_empty() {
            CollapsingHeader::new("Golly's folders").show(ui, |ui| show_tree(ui, form, golly));
        }
        let hint = "The selection, or else the whole pattern";
        form.buttons(ui, [action("Add your own…", hint, Command::Ask(Prompt::PatternName))]);
    }
}

struct Entry<'a> {
    name: &'a str,
    description: &'a str,
    cells: Option<&'a Pattern>,
    source: Source,
}

/// A file matches by its name and those of its folders.
fn find_files<'a>(
    nodes: &'a [FolderNode],
    above: &str,
    matches: &dyn Fn(&str) -> bool,
    found: &mut Vec<&'a FileEntry>,
) {
    for FolderNode { entry, children } in nodes {
        let names = format!("{above} {}", entry.name);
        found.extend((!entry.is_folder && matches(&names)).then_some(entry));
        find_files(children, &names, matches, found);
    }
}

fn show_tree(ui: &mut Ui, form: &mut Form, nodes: &[FolderNode]) {
    ui.spacing_mut().item_spacing.y = 0.0;
    for FolderNode { entry, children } in nodes {
        if entry.is_folder {
            CollapsingHeader::new(&entry.name)
                .id_salt(&entry.path)
                .show(ui, |ui| show_tree(ui, form, children));
        } else {
            show_file(ui, form, entry);
        }
    }
}

fn show_file(ui: &mut Ui, form: &mut Form, file: &FileEntry) {
    if ui.add(Button::selectable(false, &file.name).truncate()).clicked() {
        form.send(Command::Open(Source::File(file.path.clone())));
    }
}

fn show_entry(ui: &mut Ui, form: &mut Form, entry: &Entry) {
    ui.horizontal(|ui| {
        if thumbnail(ui, form, entry.cells) {
            form.send(Pasting::Begin(entry.source.clone()));
        }
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            if ui.button("Open").on_hover_text("By itself").clicked() {
                form.send(Command::Open(entry.source.clone()));
            }
            ui.with_layout(Layout::top_down(Align::Min), |ui| {
                ui.spacing_mut().item_spacing.y = 0.0;
                ui.add_space(4.0);
                ui.add(Label::new(entry.name).truncate());
                ui.add(Label::new(RichText::new(entry.description).small().weak()).wrap());
            });
        });
    });
}

/// Returns whether it was clicked.
fn thumbnail(ui: &mut Ui, form: &Form, pattern: Option<&Pattern>) -> bool {
    let (place, response) = ui.allocate_exact_size(Vec2::splat(THUMBNAIL), Sense::click());
    let (theme, pixel) = (form.controller.view.style.colours(), 1.0 / ui.pixels_per_point());
    let edge = ui.style().interact(&response).bg_stroke;
    ui.painter().rect(place, 4.0, opaque(theme.dead), edge, egui::StrokeKind::Inside);
    let Some(pattern) = pattern.filter(|_| ui.is_rect_visible(place)) else {
        return response.clicked();
    };
    let size = vec2(pattern.width() as f32, pattern.height() as f32);
    // Whole pixels keep the cells sharp.
    let pixels = ((THUMBNAIL - 6.0) / size.max_elem()).min(7.0) / pixel;
    let side = if pixels >= 1.0 { pixels.floor() } else { pixels } * pixel;
    let corner = ((place.center() - size * side / 2.0) / pixel).round() * pixel;
    let (mut cells, gap) = (Mesh::default(), if side > 3.0 * pixel { pixel } else { 0.0 });
    for (x, y) in pattern.cells() {
        let cell = Rect::from_min_size(
            corner + side * vec2(x as f32, y as f32),
            Vec2::splat(side.max(pixel) - gap),
        );
        cells.add_colored_rect(cell, opaque(theme.alive));
    }
    ui.painter().add(cells);
    response.clicked()
}
