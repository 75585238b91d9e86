//! Everything that a user can ask for, by key, mouse or panel.

use std::path::PathBuf;

use num_bigint::BigUint;

use super::speed::Speed;
use crate::geometry::{Point, Topology};
use crate::models::sprout::Collisions;
use crate::pattern::clip::{PasteMode, Transform};
use crate::pattern::symmetry::Symmetry;
use crate::render::style::Style;
use crate::world::setup::InitialState;

#[derive(Clone)]
pub(crate) enum Command {
    Time(Time),
    View(View),
    Edit(Editing),
    Selection(Selecting),
    Paste(Pasting),
    World(NewWorld),
    /// In a new tab, unless this one is untouched.
    Open(Source),
    Objects(Objects),
    Identify(Identifying),
    Puzzle(PuzzleCommand),
    Sprouts(SproutCommand),
    SetTileBrush(TileBrush),
    Ask(Prompt),
    /// The answer to a prompt. The panel sends it without opening the prompt.
    Answer(Prompt, String),
    /// Pasted text, to be added to an answer.
    Type(String),
    Reply(Reply),
    Save(PathBuf),
    /// The user has already agreed to replace the file.
    Overwrite(PathBuf),
    SaveToOwnFile,
    SaveStyle,
    ShowHash,
    Share,
    Show(Overlay),
    Escape,
    DuplicateTab,
    CloseTab,
    Quit,
    Workspace(WorkspaceCommand),
    HostRequest(HostRequest),
}

#[derive(Clone)]
pub(crate) enum Time {
    RunOrPause,
    Step,
    /// One step of the current speed, which may be many generations.
    LongStep,
    StepBack,
    GoTo(BigUint),
    Faster,
    Slower,
    SetSpeed(Speed),
    Reset,
    Undo,
    Redo,
}

#[derive(Clone)]
pub(crate) enum View {
    /// By this factor.
    Zoom(f64),
    /// To this many pixels per cell.
    Scale(f64),
    /// The direction in which the view moves.
    Pan([f64; 2]),
    FitPattern,
    FitSelection,
    FitWorld,
    AutoFit,
    Middle,
    CentreOn(Point),
    GridLines,
    Invert,
    NextTheme,
    NextColouring,
    SetStyle(Style),
}

#[derive(Clone)]
pub(crate) enum Editing {
    Use(Tool),
    NextTool,
    SetBrush(u32),
    WidenBrush(i32),
    SetState(u32),
    ShiftState(i32),
    /// Clears the selection, or the world if nothing is selected.
    Clear,
    /// Fills the selection, or the world if nothing is selected.
    RandomFill,
    /// These three apply to the floating paste, or else to the selection.
    Transform(Transform),
    Nudge([i64; 2]),
    Advance,
    /// Whether the rule is to be the History rule of the present one, or its plain rule.
    KeepHistory(bool),
    /// Within the selection, if there is one.
    ClearEnvelope,
}

#[derive(Clone, Copy)]
pub(crate) enum Selecting {
    All,
    None,
    Shrink,
    ShrinkAndFit,
    Copy,
    Cut,
    ClearOutside,
    AdvanceOutside,
}

/// A paste floats under the pointer until a click places it.
#[derive(Clone)]
pub(crate) enum Pasting {
    Begin(Source),
    /// With `true`, it also keeps floating.
    Place(bool),
    SetOptions(PasteOptions),
    SetMode(PasteMode),
    NextMode,
    SetAnchor(Anchor),
    NextAnchor,
    Stamping,
    /// Makes the preview look further ahead, or less far.
    ShiftPreview(i32),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct PasteOptions {
    pub mode: PasteMode,
    pub anchor: Anchor,
    /// Whether a paste keeps floating after it is placed.
    pub is_stamping: bool,
    /// With 0, there is no preview.
    pub preview_generations: u32,
}

/// The cell of a floating paste that lies under the pointer. The order is Golly's.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Anchor {
    TopLeft,
    TopRight,
    BottomRight,
    BottomLeft,
    Middle,
}

impl Anchor {
    pub const ALL: [Self; 5] =
        [Self::TopLeft, Self::TopRight, Self::BottomRight, Self::BottomLeft, Self::Middle];

    pub fn name(self) -> &'static str {
        ["top left", "top right", "bottom right", "bottom left", "middle"][self as usize]
    }
}

/// Where the cells of a paste or a new world come from.
#[derive(Clone)]
pub(crate) enum Source {
    File(PathBuf),
    /// A zip archive, and the name of a pattern in it.
    Member(PathBuf, String),
    Clipboard(String),
    /// By its name in the catalogue.
    Named(&'static str),
    /// A checkpoint in one of our own folders. The world does not belong to that file.
    Stored(PathBuf),
    Start(Box<InitialState>),
    /// The fragment of a share link.
    Link(String),
}

#[derive(Clone, Copy)]
pub(crate) enum Identifying {
    /// The selection, or else the whole pattern.
    Identify,
    /// Makes the camera move with that ship, or stops it doing so.
    LockCamera,
    CopyApgcode,
    CopyRle,
}

pub(crate) type TabId = u64;

#[derive(Clone)]
pub(crate) struct WorldCopy {
    pub start: InitialState,
    /// That of the original, which may be later than the start's.
    pub generation: BigUint,
    /// Whether it holds a drawing that is in no file.
    pub is_unsaved: bool,
}

#[derive(Clone)]
pub(crate) enum WorkspaceCommand {
    OpenInNewTab(Source),
    OpenCopy(Box<WorldCopy>),
    NewTab,
    ShowTab(TabId),
    /// By this many places.
    NextTab(i32),
    Split,
    LinkCameras,
    LinkGenerations,
    Palette,
    /// Runs the palette's entry at this place.
    Choose(usize),
    /// To a file with this extension. If a recording runs, either one stops it.
    Record(&'static str),
    ReopenTabs,
    /// These three are for the drawings that a crash has left.
    #[cfg_attr(not(target_family = "wasm"), expect(dead_code, reason = "a desktop always asks"))]
    OfferRecovery,
    Recover,
    DiscardRecovered,
    /// Answers of a tab that has nothing more to save.
    MayClose,
    MayQuit,
}

/// These make a new world, or one with another grid.
#[derive(Clone)]
pub(crate) enum NewWorld {
    Empty,
    NewSoup,
    /// With the seed as typed. If that is empty, the seed is random.
    Soup(GridChoice, String),
    SetSoupOptions(SoupOptions),
    Reshape(GridChoice),
    /// The synchrony and the noise, as typed.
    SetNoise([String; 2]),
}

#[derive(Clone)]
pub(crate) enum Objects {
    Highlight,
    /// To the next object with this apgcode.
    JumpTo(String),
    /// To an object of the next species in the list.
    JumpToNext,
}

#[derive(Clone)]
pub(crate) enum PuzzleCommand {
    RecallBest,
    GoToLevel(usize),
    MoveCursor([i32; 2]),
    /// The cell at the cursor.
    Toggle,
}

#[derive(Clone)]
pub(crate) enum SproutCommand {
    Deselect,
    SetCollisions(Collisions),
    SetMutation(u32),
}

/// What a click on a tiling puts down.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum TileBrush {
    Glider,
    State(u8),
}

/// What the left button does on a grid. The others pan, except that the right one draws if the left
/// one pans.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Tool {
    Pan,
    Draw,
    Line,
    Rectangle,
    Pick,
    Select,
    ZoomIn,
    ZoomOut,
}

impl Tool {
    pub const ALL: [Self; 8] = {
        use Tool::{Draw, Line, Pan, Pick, Rectangle, Select, ZoomIn, ZoomOut};
        [Pan, Draw, Line, Rectangle, Pick, Select, ZoomIn, ZoomOut]
    };
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Prompt {
    Open,
    Save,
    Generation,
    Rule,
    /// The name under which the selection is added to the catalogue.
    PatternName,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Reply {
    Yes,
    No,
}

/// How soups are made.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct SoupOptions {
    /// `None` selects the rule's default.
    pub density: Option<f64>,
    pub symmetry: Symmetry,
}

/// A grid as a user types it. On the infinite plane, the size is that of a soup.
#[derive(Clone, PartialEq, Eq)]
pub(crate) struct GridChoice {
    pub size: String,
    pub topology: Topology,
}

/// Text that is shown over the world.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Overlay {
    Help,
    Comments,
    About,
    /// In the window, this is a page of the panel instead.
    Identity,
}

/// What a controller leaves to the workspace, or that to the window or the terminal.
#[derive(Clone)]
pub(crate) enum HostRequest {
    Workspace(WorkspaceCommand),
    Close,
    Panel,
    ListObjects,
    ShowIdentity,
    FullScreen,
    /// Braille, or half blocks.
    Dots,
    Screenshot,
    SetClipboard(String),
    /// Sends the command that this function makes from the clipboard's text.
    WithClipboard(fn(String) -> Command),
    Page(PageRequest),
}

/// What only a web page can do.
#[derive(Clone)]
#[cfg_attr(
    not(any(test, target_family = "wasm")),
    expect(dead_code, reason = "a desktop has no address")
)]
pub(crate) enum PageRequest {
    /// The files that the user chooses arrive as if they were dropped.
    ChooseFiles,
    /// Copies the page's address with this fragment.
    Share(String),
    /// From an embedded page.
    OpenFullPage,
}

impl Command {
    pub const PASTE: Self = Self::HostRequest(HostRequest::WithClipboard(|text| {
        Self::of_link(&text).unwrap_or(Pasting::Begin(Source::Clipboard(text)).into())
    }));
    pub const OPEN_CLIPBOARD: Self = Self::HostRequest(HostRequest::WithClipboard(|text| {
        Self::of_link(&text).unwrap_or(Self::Open(Source::Clipboard(text)))
    }));

    fn of_link(text: &str) -> Option<Self> {
        let text = Some(text.trim()).filter(|it| it.starts_with("http") && !it.contains('\n'))?;
        Some(Self::Open(Source::Link(text.split_once('#')?.1.to_owned())))
    }

    /// Whether holding the key down repeats it.
    pub fn repeats(&self) -> bool {
        use Editing::{Advance, Nudge, ShiftState, WidenBrush};
        use Time::{Faster, LongStep, Redo, Slower, Step, StepBack, Undo};
        matches!(
            self,
            Self::Time(Step | LongStep | StepBack | Faster | Slower | Undo | Redo)
                | Self::Puzzle(PuzzleCommand::MoveCursor(_))
                | Self::View(View::Zoom(_) | View::Pan(_))
                | Self::Edit(WidenBrush(_) | ShiftState(_) | Nudge(_) | Advance)
                | Self::Selection(Selecting::AdvanceOutside)
        )
    }

    /// What the user is told while it runs, if it may take long on a grid.
    pub fn activity(&self) -> Option<&'static str> {
        Some(match self {
            Self::Save(_) | Self::Overwrite(_) | Self::SaveToOwnFile | Self::Reply(_) => "Saving",
            Self::Answer(Prompt::Save | Prompt::PatternName, _) => "Saving",
            Self::Ask(Prompt::Rule) | Self::Answer(Prompt::Rule, _) => "Changing the rule",
            Self::Open(_) | Self::Answer(Prompt::Open, _) => "Opening",
            Self::Time(Time::Undo | Time::Redo | Time::Reset) => "Restoring",
            Self::Edit(_) | Self::Selection(_) => "Editing",
            Self::Paste(_) => "Pasting",
            Self::World(_) => "Making the world",
            Self::DuplicateTab | Self::Identify(_) | Self::Share => "Copying",
            _ => return None,
        })
    }
}

macro_rules! command_from {
    ($($variant:ident($group:ty)),*) => {$(
        impl From<$group> for Command {
            fn from(command: $group) -> Self {
                Self::$variant(command)
            }
        }
    )*};
}

command_from!(Time(Time), View(View), Edit(Editing), World(NewWorld), Objects(Objects));
command_from!(Selection(Selecting), Paste(Pasting), Identify(Identifying));
command_from!(Workspace(WorkspaceCommand), HostRequest(HostRequest));
command_from!(Puzzle(PuzzleCommand), Sprouts(SproutCommand), SetTileBrush(TileBrush));
