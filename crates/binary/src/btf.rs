//! The BPF Type Format, as Linux's `include/uapi/linux/btf.h` defines it.
//!
//! Split BTF, such as a module's, goes on from its base's last type and last string.

use std::path::Path;

use gimli::{EndianSlice, Endianity, Reader, RunTimeEndian};
use object::{Object, ObjectSection};
use padmap_model::{FloatFormat, RecordKind};

use crate::catalog::Wish;
use crate::function::Facts;
use crate::graph::{
    self, Dialect, Encoding, Enumerators, Graph, Kind, Length, Member, Name, Node, Offset, Origin, Qualifier,
    Sigil, Storage, TypeId,
};
use crate::{Context, Error};

type Slice<'a> = EndianSlice<'a, RunTimeEndian>;

/// GCC writes this for a type that BTF has no word for.
const UNKNOWN: u32 = 0;
const INT: u32 = 1;
const PTR: u32 = 2;
const ARRAY: u32 = 3;
const STRUCT: u32 = 4;
const UNION: u32 = 5;
const ENUM: u32 = 6;
const FWD: u32 = 7;
const TYPEDEF: u32 = 8;
const VOLATILE: u32 = 9;
const CONST: u32 = 10;
const RESTRICT: u32 = 11;
const FUNC: u32 = 12;
const FUNC_PROTO: u32 = 13;
const VAR: u32 = 14;
const DATASEC: u32 = 15;
const FLOAT: u32 = 16;
const DECL_TAG: u32 = 17;
const TYPE_TAG: u32 = 18;
const ENUM64: u32 = 19;

/// The length of a header that has the table of each kind's size.
const HEADER_WITH_LAYOUT: u32 = 32;

struct Blob<'a> {
    types: Slice<'a>,
    strings: &'a [u8],
    /// Four bytes for each kind: the size of what follows a type, and of each of its items.
    layout: &'a [u8],
}

/// One type, with what follows its first three words.
struct Type<'a> {
    name: u32,
    kind: u32,
    flag: bool,
    count: u32,
    size_or_type: u32,
    rest: Slice<'a>,
}

fn cut_short(_: gimli::Error) -> Error {
    Error::Damaged("its BTF ends early".into())
}

/// `None` if `data` is not BTF.
pub fn endian(data: &[u8]) -> Option<RunTimeEndian> {
    match data {
        [0x9f, 0xeb, 1, ..] => Some(RunTimeEndian::Little),
        [0xeb, 0x9f, 1, ..] => Some(RunTimeEndian::Big),
        _ => None,
    }
}

pub fn section<'a>(file: &object::File<'a>, name: &str) -> Result<Option<&'a [u8]>, Error> {
    Ok(file.section_by_name(name).map(|section| section.data()).transpose()?.filter(|data| !data.is_empty()))
}

impl<'a> Blob<'a> {
    fn new(data: &'a [u8]) -> Result<Self, Error> {
        let whole = Slice::new(data, endian(data).ok_or(Error::Unsupported("its BTF is not of version 1"))?);
        let mut header = whole;
        let length = header.skip(4).and_then(|()| header.read_u32()).map_err(cut_short)?;
        let mut part = || {
            let (mut rest, offset, size) = (whole, header.read_u32()?, header.read_u32()?);
            rest.skip(length as usize).and_then(|()| rest.skip(offset as usize))?;
            rest.split(size as usize)
        };
        let (types, strings) = (part().map_err(cut_short)?, part().map_err(cut_short)?.slice());
        let layout = if length >= HEADER_WITH_LAYOUT { part().map_err(cut_short)?.slice() } else { &[] };
        Ok(Self { types, strings, layout })
    }

    /// Only a base has the empty string, which comes first.
    fn is_split(&self) -> bool {
        self.strings.first() != Some(&0)
    }

    fn types(&self) -> Result<Vec<Type<'a>>, Error> {
        let (mut rest, mut types) = (self.types, Vec::new());
        while !rest.is_empty() {
            let mut word = || rest.read_u32().map_err(cut_short);
            let (name, info, size_or_type) = (word()?, word()?, word()?);
            let (kind, count) = (info >> 24 & 0x7f, info & 0xff_ffff);
            let (once, each) = match (kind, self.layout.get(4 * kind as usize..)) {
                (INT | VAR | DECL_TAG, _) => (4, 0),
                (ARRAY, _) => (12, 0),
                (STRUCT | UNION | DATASEC | ENUM64, _) => (0, 12),
                (ENUM | FUNC_PROTO, _) => (0, 8),
                (UNKNOWN | PTR | FWD..=FUNC | FLOAT | TYPE_TAG, _) => (0, 0),
                (_, Some(&[once, each, ..])) => (once.into(), each.into()),
                _ => {
                    return Err(Error::Unsupported(
                        "its BTF has a kind of type that is newer than this padmap",
                    ));
                }
            };
            let rest = rest.split(once + each * count as usize).map_err(cut_short)?;
            types.push(Type { name, kind, flag: info >> 31 != 0, count, size_or_type, rest });
        }
        Ok(types)
    }
}

/// The size of a pointer, which BTF gives only as that of a `long`.
fn word(types: &[Type], name: impl Fn(u32) -> Result<Vec<u8>, Error>) -> Option<u32> {
    let is_long = |name: Vec<u8>| {
        let words: Vec<_> = name
            .split(|&byte| byte == b' ')
            .filter(|word| !matches!(*word, b"int" | b"signed" | b"unsigned"))
            .collect();
        words == [b"long"]
    };
    types.iter().find(|ty| ty.kind == INT && name(ty.name).is_ok_and(is_long)).map(|ty| ty.size_or_type)
}

/// Reads the BTF `data` of the file at `path`. `distilled` is the outline of its base that a module may carry.
/// Returns the size of a pointer, if anything tells it.
pub fn read(
    data: &[u8],
    distilled: Option<&[u8]>,
    path: &Path,
    context: Context,
) -> Result<Option<u32>, Error> {
    let own = Blob::new(data)?;
    match distilled {
        _ if !own.is_split() => read_with(None, &own, false, context),
        Some(base) => read_with(Some(&Blob::new(base)?), &own, true, context),
        None => context.finder.btf_base(path, |found| {
            let base = match endian(found.data()) {
                Some(_) => found.data(),
                None => section(&object::File::parse(found.data())?, ".BTF")?.ok_or(Error::OtherBuild)?,
            };
            read_with(Some(&Blob::new(base)?), &own, false, context)
        }),
    }
}

fn read_with<'a>(
    base: Option<&Blob<'a>>,
    own: &Blob<'a>,
    is_outline: bool,
    context: Context,
) -> Result<Option<u32>, Error> {
    let mut types = base.map_or(Ok(Vec::new()), Blob::types)?;
    let inherited = types.len();
    types.extend(own.types()?);
    let base_strings = base.map_or(&[][..], |base| base.strings);
    let name = |offset: u32| {
        let (table, offset) = match (offset as usize).checked_sub(base_strings.len()) {
            Some(offset) => (own.strings, offset),
            None => (base_strings, offset as usize),
        };
        // Nothing says which base split BTF was made for, but with another its names start in the middle of words.
        let is_whole = base.is_none() || offset == 0 || table.get(offset - 1) == Some(&0);
        let outside = || Error::Damaged("a BTF name lies outside its table of strings".into());
        Name::at(table, offset)
            .filter(|_| is_whole)
            .ok_or_else(|| base.map_or_else(outside, |_| Error::OtherBuild))
    };
    let word = Some(context.machine.word)
        .filter(|&word| word != 0)
        .or_else(|| word(&types, |offset| Ok(name(offset)?.bytes().to_vec())));

    let mut graph = Graph { first_own: TypeId(TypeId::FIRST.0 + inherited as u32), ..Graph::default() };
    for (index, ty) in types.iter().enumerate() {
        let mut node = node(ty, &types, (word, context.machine.long_double), &name, &mut graph)?;
        if let (Kind::Record(kind), true) = (node.kind, is_outline && index < inherited) {
            node.kind = Kind::Declared(kind);
        }
        graph.add(node);
    }
    if let Wish::Function(accepts) = context.catalog.wish {
        for function in types[inherited..].iter().filter(|ty| ty.kind == FUNC) {
            let (own, prototype) = (name(function.name)?, id(function.size_or_type));
            let described = types.get((function.size_or_type as usize).wrapping_sub(1));
            let Some(described) =
                described.filter(|ty| ty.kind == FUNC_PROTO && accepts(&own.as_str(), false))
            else {
                continue;
            };
            for (member, index) in graph[prototype].members.clone().zip(0..) {
                graph.members[member as usize].name = name(described.word(2 * index))?;
            }
            let id = graph.add(Node { name: own, ..graph[prototype].clone() });
            graph.functions.push((id, Facts::default()));
        }
    }
    let enumerators = |id: TypeId| types[(id.0 - TypeId::FIRST.0) as usize].enumerators(name);
    graph::collect(&graph, &|_| Origin::default(), &enumerators, [context.member, 0, 0], context.catalog)?;
    Ok(word)
}

fn id(number: u32) -> TypeId {
    if number == 0 { TypeId::VOID } else { TypeId(number.saturating_add(TypeId::FIRST.0 - 1)) }
}

impl Type<'_> {
    /// The `index`th word after the first three.
    fn word(&self, index: u32) -> u32 {
        self.rest.endian().read_u32(&self.rest[4 * index as usize..])
    }

    fn enumerators<'a>(&self, name: impl Fn(u32) -> Result<Name<'a>, Error>) -> Enumerators {
        let enumerator = |index: u32| {
            let (first, value) = match self.kind {
                ENUM => (2 * index, i128::from(self.word(2 * index + 1))),
                _ => (
                    3 * index,
                    i128::from(self.word(3 * index + 1)) | i128::from(self.word(3 * index + 2)) << 32,
                ),
            };
            let is_negative = self.flag && self.kind == ENUM && (value as i32) < 0;
            Some((
                name(self.word(first)).ok()?.text(),
                if is_negative { (value as i32).into() } else { value },
            ))
        };
        Enumerators { is_signed: Some(self.flag), values: (0..self.count).filter_map(enumerator).collect() }
    }
}

fn node<'a>(
    ty: &Type,
    types: &[Type],
    (word, long_double): (Option<u32>, Option<FloatFormat>),
    name: &impl Fn(u32) -> Result<Name<'a>, Error>,
    graph: &mut Graph<'a>,
) -> Result<Node<'a>, Error> {
    let named = Node {
        name: name(ty.name)?,
        dialect: Dialect { has_keywords: true, ..Dialect::default() },
        ..Node::default()
    };
    let sized = |kind| Node { kind, size: Some(ty.size_or_type.into()), ..named.clone() };
    let derived = |kind| Node { kind, target: id(ty.size_or_type), ..named.clone() };
    let record_kind = |is_union| if is_union { RecordKind::Union } else { RecordKind::Struct };
    Ok(match ty.kind {
        INT => sized(Kind::Scalar(match ty.word(0) >> 24 {
            4 => Encoding::Bool,
            flags if flags & 1 != 0 => Encoding::Signed,
            _ => Encoding::Unsigned,
        })),
        FLOAT => sized(Kind::Scalar(Encoding::Float(graph::float_format(
            named.name,
            ty.size_or_type.into(),
            long_double,
        )))),
        ENUM | ENUM64 => sized(Kind::Enum),
        PTR => Node {
            size: word.map(u64::from),
            name: Name::default(),
            ..derived(Kind::Pointer(Sigil::Pointer))
        },
        ARRAY => Node {
            kind: Kind::Array(Length::Count(ty.word(2).into())),
            target: id(ty.word(0)),
            ..Node::default()
        },
        STRUCT | UNION => {
            let start = graph.members.len() as u32;
            for index in 0..ty.count {
                let member = member(ty, index, types);
                graph.members.push(Member { name: name(ty.word(3 * index))?, ..member });
            }
            Node {
                members: start..graph.members.len() as u32,
                ..sized(Kind::Record(record_kind(ty.kind == UNION)))
            }
        }
        FWD => Node { kind: Kind::Declared(record_kind(ty.flag)), ..named },
        TYPEDEF => derived(Kind::Typedef),
        VOLATILE => derived(Kind::Qualified(Qualifier::Volatile)),
        CONST => derived(Kind::Qualified(Qualifier::Const)),
        RESTRICT => derived(Kind::Qualified(Qualifier::Restrict)),
        TYPE_TAG => derived(Kind::Same),
        FUNC_PROTO => {
            let parameters = || (0..ty.count).map(|index| id(ty.word(2 * index + 1)));
            let typed =
                parameters().filter(|&ty| ty != TypeId::VOID).map(|ty| Member { ty, ..Member::default() });
            let variadic = parameters().next_back() == Some(TypeId::VOID);
            Node { members: graph.add_members(typed), ..derived(Kind::Function { variadic }) }
        }
        VAR => derived(Kind::Variable(Storage::Symbol)),
        _ => Node::default(),
    })
}

fn member<'a>(record: &Type, index: u32, types: &[Type]) -> Member<'a> {
    let (ty, place) = (record.word(3 * index + 1), record.word(3 * index + 2));
    let (mut bits, mut width) =
        if record.flag { (u64::from(place & 0xff_ffff), place >> 24) } else { (place.into(), 0) };
    // Without the flag, a bit-field has an integer type of its own that is only so wide.
    let of = |number: u32| types.get(number.checked_sub(1)? as usize);
    let behind =
        |ty: &&Type| of(ty.size_or_type).filter(|_| matches!(ty.kind, TYPEDEF..=RESTRICT | TYPE_TAG));
    let last = std::iter::successors(of(ty).filter(|_| !record.flag), behind).take(64).last();
    if let Some(int) = last.filter(|int| int.kind == INT) {
        let (own_offset, own_width) = (int.word(0) >> 16 & 0xff, int.word(0) & 0xff);
        let is_bool = int.word(0) >> 24 == 4;
        bits += u64::from(own_offset);
        if own_width != 0
            && u64::from(own_width) < 8 * u64::from(int.size_or_type)
            && !(is_bool && own_width == 8)
        {
            width = own_width;
        }
    }
    Member { ty: id(ty), offset: Offset::Bits(bits), width, ..Member::default() }
}
