//! What the reading of a unit leaves to say of its files: which were read, how far, and under whose pack.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use foldhash::HashSet;
use padmap_model::StrayPack;

use super::{Header, Origin, Preprocessor};
use crate::token::Position;

impl Header {
    /// As `pshpack1.h` is, whose whole purpose is to leave a pack open.
    fn is_only_directives(&self) -> bool {
        let starts = self
            .directives
            .iter()
            .map(|directive| directive.hash)
            .chain([super::scan::end(&self.text) as u32]);
        let ends = [self.start].into_iter().chain(self.directives.iter().map(|directive| directive.resume));
        self.include_count == 0 && starts.zip(ends).all(|(start, end)| start <= end)
    }
}

impl<'a> Preprocessor<'a> {
    /// For the file that has just been entered, or that is about to be left.
    pub(super) fn note_pack(&mut self, is_left_open: bool) {
        let (pack, frame) = (self.pack(), &mut self.frame);
        let is_as_it_was = std::mem::replace(&mut frame.pack, pack.value) == pack.value && is_left_open;
        let Some(value) = pack.value.filter(|_| !is_as_it_was) else { return };
        let is_header = frame.origin != Origin::Input
            || frame.header.path.extension().is_some_and(|it| it.as_encoded_bytes().starts_with(b"h"));
        let is_users = if is_left_open {
            frame.origin
        } else {
            self.includers.last().map_or(Origin::System, |it| it.origin)
        } < Origin::System;
        // One pragma is one finding, and the first is nearest to its cause.
        if is_header
            && is_users
            && !frame.header.is_only_directives()
            && !self.stray_packs.iter().any(|(at, _)| *at == pack.at)
        {
            let (pragma, header) =
                (self.sources.location(pack.at), frame.header.path.to_string_lossy().into());
            self.stray_packs.push((pack.at, StrayPack { value, pragma, header, is_left_open }));
        }
    }

    pub fn stray_packs(&self) -> Vec<StrayPack> {
        self.stray_packs.iter().map(|(_, pack)| pack.clone()).collect()
    }

    pub fn note_groups(&mut self) {
        self.groups_taken = Some(Vec::new());
    }

    /// The text of the conditional groups between two places in one file that were not taken.
    pub fn false_groups(&self, from: Position, to: Position) -> impl Iterator<Item = &'a [u8]> {
        let [(header, from), (other, to)] = [from, to].map(|at| self.sources.place(at));
        let place =
            |offset| header.directives.partition_point(|directive| (directive.hash as usize) < offset);
        let between = if std::ptr::eq(header, other) { place(from)..place(to) } else { 0..0 };
        let taken = self.groups_taken.as_deref().unwrap_or_default();
        // Those that were taken between the two are the last.
        let recent = &taken[taken.len().saturating_sub(between.len() + 8)..];
        between.filter_map(move |index| {
            let directive = header.directives[index];
            let is_taken =
                || recent.iter().any(|&(file, taken)| std::ptr::eq(file, header) && taken as usize == index);
            let end = header.directives[directive.group_end as usize].hash as usize;
            header
                .text
                .get(directive.resume as usize..end)
                .filter(|_| (directive.kind.opens() || directive.kind.continues()) && !is_taken())
        })
    }

    /// The user's files that were read, each with the conditional groups that were.
    pub fn groups_read(&self) -> BTreeMap<PathBuf, (Arc<Header>, HashSet<u32>)> {
        let mut files: BTreeMap<_, _> = self
            .user_files
            .iter()
            .map(|header| (header.path.clone(), (header.clone(), HashSet::default())))
            .collect();
        for (header, index) in self.groups_taken.iter().flatten() {
            files.get_mut(&header.path).into_iter().for_each(|(_, taken)| _ = taken.insert(*index));
        }
        files
    }
}
