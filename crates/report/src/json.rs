//! `show` as JSON. `docs/json.md` describes the keys.

use std::io::{self, BufWriter, Write};

use padmap_model::{
    Encoding, Endian, Layouts, Location, Naming, Reason, Record, RecordKind, Role, Source, Step, Text,
    Unresolved,
};
use serde::{Serialize, Serializer};
use serde_json::ser::Formatter;

pub(crate) const SCHEMA: u32 = 1;

#[derive(Serialize)]
struct Document<'a, R> {
    schema: u32,
    target: &'a str,
    endian: Endian,
    word_size: u32,
    cache_line: u32,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    from_binary: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    built_by: &'a Option<Text>,
    #[serde(skip_serializing_if = "Option::is_none")]
    library: &'a Option<Text>,
    records: R,
    unresolved: &'a [Unresolved],
}

#[derive(Serialize)]
struct RecordJson<'a> {
    name: &'a Option<Text>,
    kind: RecordKind,
    aliases: &'a [Text],
    size: u64,
    align: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    named_by: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    declares: &'a Option<Text>,
    #[serde(skip_serializing_if = "Option::is_none")]
    function: &'a Option<Text>,
    #[serde(skip_serializing_if = "Option::is_none")]
    location: &'a Option<Location>,
    #[serde(skip_serializing_if = "Option::is_none")]
    unit: Option<&'a str>,
    fields: Fields<'a>,
    #[serde(skip_serializing_if = "Option::is_none")]
    events: Option<Vec<EventJson<'a>>>,
}

#[derive(Serialize)]
struct EventJson<'a> {
    /// Its place among the declared members, unnamed bit-fields included.
    position: Option<u32>,
    member: Option<&'a Text>,
    #[serde(flatten)]
    step: Step,
    #[serde(skip_serializing_if = "Option::is_none")]
    source: &'a Option<Source>,
}

fn events(record: &Record) -> Option<Vec<EventJson<'_>>> {
    let events = record.explanation.as_ref()?.reasons.iter().map(|Reason { event, source }| EventJson {
        position: event.member,
        member: event.member.and_then(|index| record.fields[index as usize].name.as_ref()),
        step: event.step,
        source,
    });
    Some(events.collect())
}

#[derive(Serialize)]
struct FieldJson<'a> {
    name: &'a Option<Text>,
    #[serde(rename = "type")]
    type_name: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    role: Option<Role>,
    bit_offset: Option<u64>,
    bit_size: Option<u64>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    bitfield: bool,
    /// Where its offset or size is not known, the first bit and the number of bits that it lies within.
    #[serde(skip_serializing_if = "Option::is_none")]
    within: Option<(u64, u64)>,
    #[serde(skip_serializing_if = "Option::is_none")]
    unit_size: Option<u8>,
    #[serde(skip_serializing_if = "Option::is_none")]
    encoding: Option<Encoding>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    dimensions: &'a [u64],
    #[serde(skip_serializing_if = "Option::is_none")]
    record: Option<&'a Text>,
    #[serde(skip_serializing_if = "Option::is_none")]
    align: Option<u32>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    realigned: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    atomic: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    reference: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    fields: Option<Fields<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    events: Option<Vec<EventJson<'a>>>,
}

/// A record's fields, counted from `base`.
#[derive(Clone, Copy)]
struct Fields<'a> {
    layouts: &'a Layouts,
    record: &'a Record,
    base: u64,
    expand: u32,
}

impl Serialize for Fields<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        // An unnamed bit-field is padding, not a member.
        let members = self.record.fields.iter().filter(|field| !field.is_unnamed_bit_field());
        serializer.collect_seq(members.map(|field| {
            let base = self.base + field.bit_offset;
            let opened = self.layouts.opened(field, self.expand);
            FieldJson {
                name: &field.name,
                type_name: &field.type_name,
                role: field.role,
                bit_offset: field.known_offset(self.base),
                bit_size: field.known_size(),
                bitfield: field.bitfield,
                within: field.known_size().is_none().then_some((base, field.bit_size)),
                unit_size: field.bitfield.then_some(field.unit_size),
                encoding: field.encoding,
                dimensions: &field.dimensions,
                record: field.record.and_then(|id| self.layouts[id].label()),
                align: field.align,
                realigned: field.is_realigned,
                atomic: field.is_atomic,
                reference: field.is_reference,
                fields: opened.map(|(record, expand)| Fields { record, base, expand, ..*self }),
                events: opened.and_then(|(record, _)| events(record)),
            }
        }))
    }
}

/// `expand` is how many levels of named members that are records get `fields` of their own.
pub fn write_json(layouts: &Layouts, expand: u32, out: &mut dyn Write) -> io::Result<()> {
    let records = layouts.records().map(|record| RecordJson {
        name: &record.name,
        kind: record.kind,
        aliases: &record.aliases,
        size: record.size,
        align: record.align,
        named_by: match record.naming {
            Naming::Tag => Some("tag"),
            Naming::Typedef => Some("typedef"),
            Naming::Variable => Some("variable"),
            Naming::Nameless => None,
        },
        declares: &record.declares,
        function: &record.function,
        location: &record.location,
        unit: record.unit.as_deref(),
        fields: Fields { layouts, record, base: 0, expand },
        events: events(record),
    });
    write_value(
        &Document {
            schema: SCHEMA,
            target: &layouts.target,
            endian: layouts.endian,
            word_size: layouts.word_size,
            cache_line: layouts.cache_line,
            from_binary: layouts.is_from_binary,
            built_by: &layouts.built_by,
            library: &layouts.library,
            records: records.collect::<Vec<_>>(),
            unresolved: &layouts.unresolved,
        },
        out,
    )
}

pub(crate) fn write_value(value: &impl Serialize, out: &mut dyn Write) -> io::Result<()> {
    let mut out = BufWriter::with_capacity(1 << 16, out);
    value.serialize(&mut serde_json::Serializer::with_formatter(&mut out, ObjectPerLine::default()))?;
    out.write_all(b"\n")?;
    out.flush()
}

/// Starts a line for each object in an array, so that a change to one member is one line of a diff.
#[derive(Default)]
struct ObjectPerLine {
    depth: usize,
    at_element: bool,
}

impl Formatter for ObjectPerLine {
    fn begin_array<W: ?Sized + Write>(&mut self, out: &mut W) -> io::Result<()> {
        self.depth += 1;
        out.write_all(b"[")
    }

    fn end_array<W: ?Sized + Write>(&mut self, out: &mut W) -> io::Result<()> {
        (self.depth, self.at_element) = (self.depth - 1, false);
        out.write_all(b"]")
    }

    fn begin_array_value<W: ?Sized + Write>(&mut self, out: &mut W, first: bool) -> io::Result<()> {
        self.at_element = true;
        out.write_all(if first { b"" } else { b"," })
    }

    fn begin_object<W: ?Sized + Write>(&mut self, out: &mut W) -> io::Result<()> {
        if std::mem::take(&mut self.at_element) {
            out.write_all(b"\n")?;
            (0..self.depth).try_for_each(|_| out.write_all(b"  "))?;
        }
        out.write_all(b"{")
    }

    fn begin_object_key<W: ?Sized + Write>(&mut self, out: &mut W, first: bool) -> io::Result<()> {
        if first { Ok(()) } else { out.write_all(b", ") }
    }

    fn begin_object_value<W: ?Sized + Write>(&mut self, out: &mut W) -> io::Result<()> {
        out.write_all(b": ")
    }
}
