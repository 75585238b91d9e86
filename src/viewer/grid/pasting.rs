//! Pasting: cells float under the pointer until a click places them, and may bring another rule.

use std::sync::Arc;

use super::GridController;
use super::look_ahead::PREVIEW_STEPS;
use super::opening::read;
use super::preview::CellBlocks;
use crate::error::{Error, Result};
use crate::geometry::Point;
use crate::pattern::Pattern;
use crate::pattern::clip::{Clip, PasteMode};
use crate::rule::{Rule, suffix};
use crate::viewer::control::actions::{Action, PASTE};
use crate::viewer::control::commands::{Anchor, Editing, Pasting, Source};
use crate::viewer::control::viewing::cycle;
use crate::world::history::{Change, Edit};
use crate::world::source::PatternSource;

pub(super) struct FloatingPaste {
    pub cells: CellBlocks,
    /// How far nudges and steps have taken it from the pointer.
    shift: [i64; 2],
}

impl FloatingPaste {
    pub fn clip(&self) -> &Arc<Clip> {
        &self.cells.clip
    }

    pub fn replace(&mut self, clip: Clip) {
        self.cells = CellBlocks::new(clip.into());
    }

    pub fn shift_by(&mut self, way: [i64; 2]) {
        self.shift = [0, 1].map(|axis| self.shift[axis] + way[axis]);
    }

    /// From the cell under the pointer to its corner.
    fn offset(&self, anchor: Anchor) -> [i64; 2] {
        let [right, bottom] = self.clip().size().map(|side| i64::from(side) - 1);
        let [x, y] = match anchor {
            Anchor::TopLeft => [0, 0],
            Anchor::TopRight => [right, 0],
            Anchor::BottomRight => [right, bottom],
            Anchor::BottomLeft => [0, bottom],
            Anchor::Middle => [right / 2, bottom / 2],
        };
        [self.shift[0] - x, self.shift[1] - y]
    }
}

impl GridController {
    pub fn is_pasting(&self) -> bool {
        self.editor.floating.is_some()
    }

    /// The floating paste, and the position of its corner.
    pub(super) fn floating(&self) -> Option<(&FloatingPaste, Point)> {
        let floating = self.editor.floating.as_ref()?;
        let [x, y] = self.view.camera.position_at(self.view.aim());
        let [right, down] = floating.offset(self.editor.settings.paste.anchor);
        Some((floating, [x + right, y + down]))
    }

    /// The keys that have another meaning while a paste floats.
    pub(super) fn paste_actions(&self) -> Vec<Action> {
        let actions = [
            PASTE.action("Place it here", &["Enter"], Pasting::Place(false)),
            PASTE.action("Place a copy here", &["Shift+Enter"], Pasting::Place(true)),
            PASTE.action("Nudge it left", &["Left"], Editing::Nudge([-1, 0])),
            PASTE.action("Nudge it right", &["Right"], Editing::Nudge([1, 0])),
            PASTE.action("Nudge it up", &["Up"], Editing::Nudge([0, -1])),
            PASTE.action("Nudge it down", &["Down"], Editing::Nudge([0, 1])),
        ];
        actions.into_iter().filter(|_| self.is_pasting()).collect()
    }

    pub(super) fn execute_pasting(&mut self, command: Pasting) -> Result<()> {
        let options = &mut self.editor.settings.paste;
        match command {
            Pasting::Begin(source) => {
                // Many rules share Life's small objects, so those only offer their rule.
                let may_switch = !matches!(source, Source::Named(_));
                return self.paste(read(&source, self.world().interrupt())?.1, may_switch);
            }
            Pasting::Place(keeps_floating) => return self.place_paste(keeps_floating),
            Pasting::SetOptions(new) => {
                *options = new;
                return Ok(());
            }
            Pasting::SetMode(mode) => options.mode = mode,
            Pasting::NextMode => options.mode = cycle(&PasteMode::ALL, options.mode, 1),
            Pasting::SetAnchor(anchor) => options.anchor = anchor,
            Pasting::NextAnchor => options.anchor = cycle(&Anchor::ALL, options.anchor, 1),
            Pasting::Stamping => options.is_stamping ^= true,
            Pasting::ShiftPreview(by) => {
                let (mut steps, now) = (PREVIEW_STEPS.into_iter(), options.preview_generations);
                let next = if by > 0 {
                    steps.find(|&step| step > now)
                } else {
                    steps.rfind(|&step| step < now)
                };
                options.preview_generations = next.unwrap_or(now);
            }
        }
        // While a paste floats, its caption says so.
        if !self.is_pasting() {
            self.view.tell(format!("paste: {}", self.describe_paste_options()));
        }
        Ok(())
    }

    pub(super) fn describe_paste_options(&self) -> String {
        let options = self.editor.settings.paste;
        let preview = match options.preview_generations {
            0 => "no preview".to_owned(),
            count => format!("preview {count} ahead"),
        };
        let stamping = if options.is_stamping { ", keeps floating" } else { "" };
        format!("mode {:?}, anchor {}, {preview}{stamping}", options.mode, options.anchor.name())
    }

    /// An empty world takes the pattern's rule, if it `may_switch`. Otherwise that rule is offered.
    fn paste(&mut self, pattern: Pattern, may_switch: bool) -> Result<()> {
        self.editor.stop_pasting();
        let mut notes: Vec<String> = pattern
            .header
            .warnings
            .iter()
            .map(|warning| format!("this pattern {warning}"))
            .collect();
        let name = pattern.header.rule.as_deref().map(suffix::strip).unwrap_or_default();
        let source = PatternSource { label: String::new(), pattern: pattern.clone(), at: None };
        match source.rule(&self.options.rule_folders) {
            // A copy from this world only names its rule file.
            _ if pattern.header.own_rule.is_none() && name == self.world().rule().to_string() => {}
            // A History rule runs the patterns of its plain rule as they are.
            Ok(Some(rule))
                if self.has_history_rule()
                    && rule.states() == 2
                    && rule.base() == self.world().rule().base() => {}
            Ok(Some(rule)) if rule != *self.world().rule() => {
                if may_switch
                    && pattern.population() > 0
                    && self.world().bounds()?.is_none()
                    && self.switch_to(&rule).is_ok()
                {
                    notes.push(format!("the rule is now {rule}, which this pattern was made for"));
                } else {
                    notes.push(format!(
                        "this pattern was made for the rule {rule}; press U to switch to it"
                    ));
                    self.editor.offer = Some((pattern.clone(), rule));
                }
            }
            Ok(_) => {}
            Err(_) => notes.push(format!(
                "this pattern was made for the rule {name}, which cannot be run here"
            )),
        }
        let refusal = self.start_paste(&pattern).err().map(|error| error.to_string());
        match (refusal, notes.join("\n")) {
            (Some(reason), notes) => {
                return Err(Error::Invalid(format!("{reason}\n{notes}").trim_end().to_owned()));
            }
            (None, notes) if !notes.is_empty() => self.view.tell(notes),
            (None, _) => {}
        }
        Ok(())
    }

    pub(super) fn accept_offered_rule(&mut self) -> Result<()> {
        let Some((pattern, rule)) = self.editor.offer.take() else {
            return Ok(());
        };
        self.switch_to(&rule)?;
        self.view.tell(format!("the rule is now {rule}"));
        self.start_paste(&pattern)
    }

    pub(super) fn switch_to(&mut self, rule: &Rule) -> Result<()> {
        self.change(Change::Convert(rule.clone(), self.world().grid()))?;
        self.notice_a_new_rule();
        Ok(())
    }

    fn start_paste(&mut self, pattern: &Pattern) -> Result<()> {
        let clip = self.world().clip_of(pattern)?;
        if clip.population() == 0 {
            bail!("the pattern has no live cells to paste");
        }
        self.editor.floating =
            Some(FloatingPaste { cells: CellBlocks::new(clip.into()), shift: [0; 2] });
        Ok(())
    }

    /// Its cells evolve in place, whatever the anchor.
    pub(super) fn advance_paste(&mut self) -> Result<()> {
        let Some((floating, corner)) = self.floating() else {
            return Ok(());
        };
        let (clip, moved) = self.world().advance_clip(floating.clip(), &corner)?;
        if clip.population() == 0 {
            bail!("the paste would die in the next generation");
        }
        let anchor = self.editor.settings.paste.anchor;
        if let Some(floating) = &mut self.editor.floating {
            let before = floating.offset(anchor);
            floating.replace(clip);
            let after = floating.offset(anchor);
            floating.shift_by([0, 1].map(|axis| before[axis] + moved[axis] - after[axis]));
        }
        Ok(())
    }

    /// If the cells do not fit there, they keep floating.
    pub(super) fn place_paste(&mut self, keeps_floating: bool) -> Result<()> {
        if let Some((floating, corner)) = self.floating() {
            let (clip, options) = (Arc::clone(floating.clip()), self.editor.settings.paste);
            self.change(Change::Edit(Edit::Paste {
                clip,
                corner,
                mode: options.mode,
                lifted: None,
            }))?;
            if !keeps_floating && !options.is_stamping {
                self.editor.stop_pasting();
            }
        }
        Ok(())
    }
}
