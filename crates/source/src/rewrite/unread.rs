//! The names in text that no unit has read: false `#if` groups, and files that are not built here.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use padmap_model::{Location, Naming, Record};

use super::Objection;
use super::edit::{Piece, pieces};
use crate::preprocess::Header;

/// Among a file's groups that were read, says that none of it was.
pub const WHOLE_FILE: u32 = u32::MAX;

/// By whether it follows `struct`, and by name: the file and the offset of the first.
pub struct Mentions<'h>(HashMap<(bool, &'h [u8]), (&'h Header, usize)>);

impl<'h> Mentions<'h> {
    pub fn of_files(files: impl Iterator<Item = &'h (Arc<Header>, HashSet<u32>)>) -> Self {
        let mut mentions = Self(HashMap::default());
        for (header, taken) in files {
            if taken.contains(&WHOLE_FILE) {
                mentions.add(header, 0..header.text.len());
                continue;
            }
            let mut index = 0;
            while let Some(directive) = header.directives.get(index) {
                let is_group = directive.kind.opens() || directive.kind.continues();
                index = match is_group && !taken.contains(&(index as u32)) {
                    false => index + 1,
                    true => {
                        let end = directive.group_end as usize;
                        mentions.add(header, directive.resume as usize..header.directives[end].hash as usize);
                        end
                    }
                };
            }
        }
        mentions
    }

    fn add(&mut self, header: &'h Header, range: std::ops::Range<usize>) {
        let code = pieces(&header.text, range).filter(|(piece, _)| *piece != Piece::Comment);
        let tokens: Vec<_> = code.map(|(piece, range)| (piece, range.start, &header.text[range])).collect();
        // To declare a pointer depends on no order, unless the text goes on to its bytes.
        let takes_sizes = tokens.iter().any(|token| matches!(token.2, b"sizeof" | b"offsetof"));
        for (index, &(_, at, word)) in tokens.iter().enumerate().filter(|(_, token)| token.0 == Piece::Word) {
            let mut rest = tokens[index + 1..].iter().skip_while(|token| token.2 == b"const").peekable();
            let is_pointer = rest.peek().is_some_and(|token| token.2 == b"*");
            if takes_sizes
                || !is_pointer
                || rest.find(|token| token.2 != b"*").is_none_or(|token| token.0 != Piece::Word)
            {
                self.0.entry((index > 0 && tokens[index - 1].2 == b"struct", word)).or_insert((header, at));
            }
        }
    }

    pub fn of(&self, record: &Record) -> Option<Objection> {
        let tag = record.name.iter().map(|name| (record.naming == Naming::Tag, name));
        let mut names = tag.chain(record.aliases.iter().map(|alias| (false, alias)));
        let &(header, at) = names.find_map(|(is_tag, name)| self.0.get(&(is_tag, name.as_bytes())))?;
        let line = memchr::memchr_iter(b'\n', &header.text[..at]).count() as u32 + 1;
        Some(Objection {
            why: "it is used in code that this configuration does not build".to_owned(),
            location: Some(Location { file: header.path.to_string_lossy().into(), line }),
        })
    }
}
