//! Which pictures of the folder are shown, and which are selected.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use egui::Context;

use super::listing::{Entry, Listing, Marks};
use crate::recipe::{Rating, Recipe};
use crate::storage::folders::Folders;
use crate::ui::thumbnails::{Edit, Subject, Thumbnails};

#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) enum StripFilter {
    #[default]
    All,
    NotRejected,
    /// This many or more.
    Stars(u8),
    Edited,
    Rejected,
}

impl StripFilter {
    fn takes(self, Marks { rating, edit }: Marks) -> bool {
        match self {
            Self::All => true,
            Self::NotRejected => rating != Rating::Rejected,
            Self::Stars(least) => rating.stars() >= least,
            Self::Edited => edit != 0,
            Self::Rejected => rating == Rating::Rejected,
        }
    }
}

pub(crate) struct Filmstrip {
    pub(crate) thumbnails: Thumbnails,
    /// The open picture. It is always shown, and always counts as selected.
    pub(super) open: PathBuf,
    /// Whether to scroll to it.
    pub(super) reveal: bool,
    folders: Folders,
    listing: Option<Listing>,
    filter: StripFilter,
    /// The indices of the entries that pass the filter.
    shown: Vec<usize>,
    /// Besides the open picture.
    selected: HashSet<PathBuf>,
    /// The edits that this window has seen or made, which are newer than the listing's.
    known: HashMap<PathBuf, (Marks, Arc<Recipe>)>,
}

impl Filmstrip {
    pub fn new(ctx: &Context, folders: &Folders) -> Self {
        Self {
            thumbnails: Thumbnails::new(ctx, folders),
            open: PathBuf::new(),
            reveal: false,
            folders: folders.clone(),
            listing: None,
            filter: StripFilter::All,
            shown: Vec::new(),
            selected: HashSet::new(),
            known: HashMap::new(),
        }
    }

    /// Follows the open picture, and the files of its folder.
    pub fn poll(&mut self, ctx: &Context, open: Option<&Path>) {
        let has_moved = self.open != open.unwrap_or(Path::new(""));
        let folder = open.map(|open| open.parent().unwrap_or(Path::new("")));
        if folder != self.listing.as_ref().map(|listing| &*listing.folder) {
            self.listing = folder.map(|folder| Listing::start(ctx, folder, &self.folders));
            self.filter = StripFilter::All;
            self.known.clear();
            self.thumbnails.forget();
        } else if let Some(listing) =
            self.listing.as_ref().filter(|listing| has_moved && listing.entries.len() < 1000)
        {
            listing.refresh();
        }
        if has_moved {
            (self.open, self.reveal) = (open.unwrap_or(Path::new("")).into(), true);
            self.selected.clear();
        }
        if self.listing.as_mut().is_some_and(|listing| listing.poll(ctx)) || has_moved {
            self.sift();
        }
    }

    /// Takes note of a picture's edit.
    pub fn tell(&mut self, path: &Path, recipe: &Recipe) {
        let before = self.known.get(path);
        if before.is_some_and(|(_, known)| **known == *recipe) {
            return;
        }
        let marks = Marks::of(recipe);
        self.known.insert(path.into(), (marks, Arc::new(recipe.clone())));
    }

    /// Applies the filter anew. A picture that is no longer shown is no longer selected.
    pub fn sift(&mut self) {
        let is_shown = |entry: &Entry| entry.path == self.open || self.filter.takes(self.marks(entry));
        let shown =
            Vec::from_iter((0..self.entries().len()).filter(|&index| is_shown(&self.entries()[index])));
        self.shown = shown;
        if !self.selected.is_empty() {
            self.selected = self
                .each_shown()
                .map(|entry| entry.path.clone())
                .filter(|path| self.selected.contains(path))
                .collect();
        }
    }

    fn entries(&self) -> &[Entry] {
        self.listing.as_ref().map_or(&[], |listing| &listing.entries)
    }

    fn each_shown(&self) -> impl Iterator<Item = &Entry> {
        self.shown.iter().map(|&index| &self.entries()[index])
    }

    pub(super) fn shown_at(&self, place: usize) -> &Entry {
        &self.entries()[self.shown[place]]
    }

    pub(super) fn marks(&self, entry: &Entry) -> Marks {
        self.known.get(&entry.path).map(|(marks, _)| *marks).or(entry.marks).unwrap_or_default()
    }

    pub(super) fn subject(&self, entry: &Entry) -> Subject {
        let (edit, hash) = match self.known.get(&entry.path) {
            Some((_, recipe)) => (Edit::Given(recipe.clone()), 0),
            None => (Edit::Saved, self.marks(entry).edit),
        };
        Subject { path: entry.path.clone(), edit, revision: entry.stamp ^ hash }
    }

    pub fn has_several(&self) -> bool {
        self.entries().len() > 1
    }

    pub fn shown_count(&self) -> usize {
        self.shown.len()
    }

    /// Where the open picture is among those shown, from 0.
    pub fn place(&self) -> Option<usize> {
        self.each_shown().position(|entry| entry.path.as_os_str() == self.open.as_os_str())
    }

    pub fn filter(&self) -> StripFilter {
        self.filter
    }

    pub fn set_filter(&mut self, filter: StripFilter) {
        (self.filter, self.reveal) = (filter, true);
        self.sift();
    }

    /// The pictures that the filter hides, which the arrow keys pass over.
    pub fn hidden(&self) -> HashSet<PathBuf> {
        let is_hidden = |entry: &&Entry| !self.filter.takes(self.marks(entry));
        self.entries().iter().filter(is_hidden).map(|entry| entry.path.clone()).collect()
    }

    pub fn is_selected(&self, path: &Path) -> bool {
        self.selected.contains(path)
    }

    /// How many are selected besides the open picture.
    pub fn other_count(&self) -> usize {
        self.selected.len()
    }

    /// Those, in their order.
    pub fn others(&self) -> Vec<PathBuf> {
        self.each_shown()
            .filter(|entry| self.selected.contains(&entry.path))
            .map(|entry| entry.path.clone())
            .collect()
    }

    pub fn toggle(&mut self, path: &Path) {
        if !self.selected.remove(path) && path != self.open {
            self.selected.insert(path.into());
        }
    }

    /// Selects those shown from the open picture to this place, or with `None` all of them.
    pub fn select_to(&mut self, place: Option<usize>) {
        let places = place.zip(self.place()).map_or(0..=usize::MAX, |(to, from)| to.min(from)..=to.max(from));
        let chosen = self
            .each_shown()
            .enumerate()
            .filter(|(place, entry)| places.contains(place) && entry.path != self.open);
        self.selected = chosen.map(|(_, entry)| entry.path.clone()).collect();
    }

    pub fn select_none(&mut self) {
        self.selected.clear();
    }
}
