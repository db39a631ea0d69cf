//! The byte map in a terminal. It needs no colour: padding is shaded, and each bit of a bit-field has a letter.

use std::collections::HashSet;

use anstyle::{AnsiColor, Style};
use unicode_width::UnicodeWidthChar;

use crate::paint::{Canvas, FAINT, WASTE, width};
use crate::picture::{Picture, Piece, Row, Segment};
use crate::words::{Lang, say};

const PADDING: char = '░';
const COLORS: [AnsiColor; 4] = [AnsiColor::Cyan, AnsiColor::Green, AnsiColor::Magenta, AnsiColor::Blue];
const KEYS: &str = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";

/// A byte is eight columns, one a bit, with a border after it.
fn column_of(bit: u64) -> usize {
    (bit + bit / 8) as usize
}

struct Map<'m, 'a> {
    picture: &'m Picture<'a>,
    /// For each segment that is a bit-field, its letter.
    keys: Vec<Option<char>>,
    offset_width: usize,
    lang: Lang,
}

pub fn draw(canvas: &mut Canvas, picture: &Picture, lang: Lang) {
    let Some(last) = picture.rows.last() else { return };
    // A bit-field with a name of one letter has that as its own, and no other takes it.
    let own_letter = |segment: &Segment| segment.label.parse().ok().filter(char::is_ascii_alphabetic);
    let taken: HashSet<_> = picture.segments.iter().filter_map(own_letter).collect();
    let mut letters = KEYS.chars().filter(|letter| !taken.contains(letter)).chain(['#']).cycle();
    let keys = picture
        .segments
        .iter()
        .map(|segment| {
            segment
                .field()
                .filter(|field| field.bitfield)
                .and_then(|_| own_letter(segment).or_else(|| letters.next()))
        })
        .collect();
    let map = Map { picture, keys, offset_width: last.offset.to_string().len().max(6) + 2, lang };

    let bytes = picture
        .rows
        .iter()
        .flat_map(|row| &row.pieces)
        .map(|piece| piece.columns.end.div_ceil(8))
        .max()
        .unwrap_or(0);
    let ruler: String = (0..bytes).map(|byte| format!("{:<9}", format!("+{byte}"))).collect();
    canvas.spaces(map.offset_width + 2).styled(FAINT, |canvas| canvas.put(ruler.trim_end())).put("\n");
    for row in &picture.rows {
        for (lane, pieces) in row.pieces.chunk_by(|a, b| a.lane == b.lane).enumerate() {
            map.line(canvas, row, lane, pieces);
        }
    }
    if picture.has_bit_fields() {
        let note = lang.bit_order_note();
        canvas.spaces(map.offset_width + 1).styled(FAINT, |canvas| canvas.put(note)).put("\n");
    }
    if let count @ 1.. = picture.left_out {
        canvas.spaces(map.offset_width + 1).put(&say!(
            lang,
            "{count} more overlapping members are not drawn.\n",
            "另有 {count} 个重叠的成员未画出。\n"
        ));
    }
}

impl Map<'_, '_> {
    fn style(&self, piece: &Piece) -> Style {
        let segment = &self.picture.segments[piece.segment];
        segment.member.map_or(WASTE, |_| COLORS[segment.ordinal % COLORS.len()].on_default())
    }

    fn line(&self, canvas: &mut Canvas, row: &Row, lane: usize, pieces: &[Piece]) {
        let offset = match row.folded {
            _ if lane > 0 => String::new(),
            Some(_) => ":".to_owned(),
            None => row.offset.to_string(),
        };
        canvas.styled(FAINT, |canvas| canvas.right(&offset, self.offset_width)).put(" ");
        // `drawn` counts the columns after the row's left border.
        let (mut drawn, mut notes) = (0, Vec::new());
        canvas.put(if pieces[0].columns.start < 8 { "│" } else { " " });
        for piece in pieces {
            let (start, end) = (column_of(piece.columns.start), column_of(piece.columns.end - 1) + 1);
            if start > drawn {
                // The piece before, if it ends a byte, needs its own border across the gap.
                if drawn % 9 == 8 && start > drawn + 1 {
                    canvas.put("│");
                    drawn += 1;
                }
                let opens_byte = piece.columns.start.is_multiple_of(8);
                canvas.spaces(start - drawn - usize::from(opens_byte)).put(if opens_byte {
                    "│"
                } else {
                    ""
                });
            }
            let (text, note) = self.text(row, piece, end - start);
            canvas.styled(self.style(piece), |canvas| canvas.put(&text));
            notes.extend(note.map(|note| (piece.segment, note)));
            drawn = end;
        }
        let end = column_of(pieces[pieces.len() - 1].columns.end.next_multiple_of(8) - 1) + 1;
        canvas.spaces(end - drawn).put("│");
        notes.sort();
        notes.dedup();
        let notes: Vec<_> = notes.into_iter().map(|(_, note)| note).collect();
        if !notes.is_empty() {
            canvas.spaces(column_of(self.picture.word * 8) - end).put(&notes.join(", "));
        }
        canvas.put("\n");
    }

    /// What stands in a piece that is `columns` wide, and what the margin must add.
    fn text(&self, row: &Row, piece: &Piece, columns: usize) -> (String, Option<String>) {
        let segment = &self.picture.segments[piece.segment];
        let by_bit = |mark: char| {
            (piece.columns.clone()).flat_map(move |bit| {
                (bit % 8 == 0 && bit != piece.columns.start).then_some('│').into_iter().chain([mark])
            })
        };
        let more = row.folded.map(|bytes| self.lang.amount(bytes * 8));
        match (segment.member, self.keys[piece.segment]) {
            (None, _) => (by_bit(PADDING).collect(), more),
            (_, Some(key)) => (
                by_bit(key).collect(),
                (segment.label != key.to_string()).then(|| format!("{key} = {}", segment.label)),
            ),
            _ => {
                let continues = segment.bits.start < row.offset * 8;
                let label = format!("{}{}", if continues { "…" } else { "" }, segment.label);
                let (text, cut) = centred(&label, columns);
                (text, more.or((cut && !continues).then_some(label)))
            }
        }
    }
}

/// `label` in the middle of `columns`, and whether it had to be cut.
fn centred(label: &str, columns: usize) -> (String, bool) {
    let cut = width(label) > columns;
    let mut used = 0;
    let fits = |character: &char| {
        used += character.width().unwrap_or(0);
        !cut || used < columns
    };
    let text: String = label.chars().take_while(fits).chain(cut.then_some('…')).collect();
    let spare = columns.saturating_sub(width(&text));
    (format!("{}{text}{}", " ".repeat(spare / 2), " ".repeat(spare - spare / 2)), cut)
}
