//! The events of the placement function, as sentences. They follow the rules as they are usually taught: a
//! member has its own alignment, a pack caps it, and its offset is the next multiple of what is left.

use padmap_model::{Explanation, Field, Gap, Layouts, Note, Reason, Record, RecordKind, Rule, Source, Step};

use crate::paint::printable;
use crate::words::{Lang, position, say, shown};

/// The sentences about one field, or about the record as a whole.
pub struct Section<'a> {
    pub field: Option<&'a Field>,
    pub heading: String,
    pub sentences: Vec<String>,
}

/// One for each field and a last for the whole; none if the record has no explanation.
pub fn sections<'a>(layouts: &'a Layouts, record: &'a Record, lang: Lang) -> Vec<Section<'a>> {
    let Some(explanation) = &record.explanation else { return Vec::new() };
    let section = |member: Option<usize>| {
        let teller = Teller {
            layouts,
            record,
            explanation,
            field: member.map(|index| &record.fields[index]),
            reasons: explanation.of(member),
            lang,
        };
        Section { field: teller.field, heading: teller.heading(), sentences: teller.sentences() }
    };
    (0..record.fields.len()).map(Some).chain([None]).map(section).collect()
}

fn class_rule(note: Note, lang: Lang) -> String {
    match note {
        Note::Vptr => say!(
            lang,
            "The class has virtual functions or bases, and no base whose pointer to their table it can share, so it starts with its own.",
            "这个类有虚函数或虚基类，又没有可共用虚表指针的基类，所以以自己的虚表指针开头。"
        ),
        Note::Vbptr => say!(
            lang,
            "Under Microsoft's rules a class with virtual bases has a pointer to their offsets, after its other bases.",
            "按微软的规则，有虚基类的类在其他基类之后放一个虚基类表指针。"
        ),
        Note::Vtordisp => say!(
            lang,
            "A class with a constructor or destructor overrides a function of the next virtual base, so that base is preceded by its displacement.",
            "有构造或析构函数的类重写了下一个虚基类的函数，所以该基类之前要放一个位移量。"
        ),
        Note::Primary => say!(
            lang,
            "It is the primary base: it comes first, so that the class shares its pointer to virtual functions.",
            "它是主基类：放在最前面，使这个类共用它的虚表指针。"
        ),
        Note::Virtual => say!(
            lang,
            "A virtual base comes after the members, once, however many bases have it.",
            "虚基类放在所有成员之后，无论被继承几次都只有一份。"
        ),
        Note::Claimed => say!(
            lang,
            "It is another base's primary base, and lies at the start of that one.",
            "它是另一个基类的主基类，位于那个基类的开头。"
        ),
        Note::Empty => say!(lang, "An empty base needs no bytes of its own.", "空基类不需要单独占用字节。"),
        Note::Displaced => say!(
            lang,
            "An object of the same class is at offset 0 already, and two may not share an address.",
            "偏移 0 处已有同一个类的对象，二者不能共用地址。"
        ),
        Note::Overlaps => say!(
            lang,
            "`no_unique_address` lets it share its address, and its padding, with others.",
            "`no_unique_address` 允许它与其他成员共用地址和填充。"
        ),
        Note::TailFree { size, taken } => say!(
            lang,
            "Its class is no POD here, so it takes {taken} of its {size} bytes, and what follows may use its tail padding.",
            "在这里它的类不是 POD，所以只占 {size} 字节中的 {taken} 字节，后面的成员可以使用它的末尾填充。"
        ),
        Note::TailKept => say!(
            lang,
            "Its class is a POD here, so nothing may use its tail padding.",
            "在这里它的类是 POD，其末尾填充不能被使用。"
        ),
    }
}

struct Teller<'a> {
    layouts: &'a Layouts,
    record: &'a Record,
    explanation: &'a Explanation,
    field: Option<&'a Field>,
    reasons: &'a [Reason],
    lang: Lang,
}

impl Teller<'_> {
    fn kind(&self) -> &'static str {
        self.lang.pick(
            self.record.kind.keyword(),
            if self.record.kind == RecordKind::Union { "联合体" } else { "结构体" },
        )
    }

    fn heading(&self) -> String {
        let kind = self.kind();
        let Some(field) = self.field else { return say!(self.lang, "the whole {kind}", "整个{kind}") };
        let name = field.name.as_deref().unwrap_or(match field.bitfield {
            true => self.lang.pick("(unnamed)", "(无名)"),
            false => self.lang.pick("(anonymous)", "(匿名)"),
        });
        let (ty, size) = (&field.type_name, self.lang.amount(field.bit_size));
        if field.is_base() {
            return say!(self.lang, "base {ty}, {size}", "基类 {ty}，{size}");
        }
        match (field.bitfield, field.bit_size) {
            (true, width) => say!(
                self.lang,
                "{name}: {ty}, a bit-field of width {width}",
                "{name}：{ty}，宽度为 {width} 的位域"
            ),
            _ => say!(self.lang, "{name}: {ty}, {size}", "{name}：{ty}，{size}"),
        }
    }

    fn sentences(&self) -> Vec<String> {
        let mut sentences = Vec::new();
        for (index, reason) in self.reasons.iter().enumerate() {
            let later = &self.reasons[index + 1..];
            let is_last_change = !later.iter().any(|reason| matches!(reason.event.step, Step::Adjust { .. }));
            sentences.extend(match reason.event.step {
                Step::Own { align } => Some(self.own(align, reason.source.as_ref())),
                Step::Adjust { from, to, rule } => {
                    Some(self.adjusted(from, to, rule, reason.source.as_ref(), is_last_change))
                }
                Step::Advance { from_bit, to_bit, gap } => self.advanced(from_bit, to_bit, gap),
                Step::Unit { unit_bit, unit_size, joined } => {
                    Some(self.unit(unit_bit / 8, unit_size, joined))
                }
                Step::Loose { rule } => Some(self.loose(rule, reason.source.as_ref())),
                Step::Uncounted => Some(say!(
                    self.lang,
                    "Here such a bit-field gives its record no alignment.",
                    "在这里，这样的位域不影响所在记录的对齐值。"
                )),
                Step::Note { note } => Some(class_rule(note, self.lang)),
                Step::Place { bit_offset, bit_size } => self.placed(bit_offset, bit_size),
            });
            if let Step::Own { align } = reason.event.step {
                sentences.extend(self.idle_pack(align));
            }
        }
        if self.field.is_none() {
            let (size, align) = (self.record.size, shown(self.record.align));
            sentences.push(say!(
                self.lang,
                "So sizeof is {size}, and its alignment {align}.",
                "所以 sizeof 为 {size}，对齐值为 {align}。"
            ));
        }
        sentences
    }

    fn own(&self, align: u32, typedef: Option<&Source>) -> String {
        let lang = self.lang;
        let Some(field) = self.field else {
            return say!(
                lang,
                "The strictest effective alignment among its members is {align}.",
                "各成员中最大的有效对齐值是 {align}。"
            );
        };
        match (typedef, field.record) {
            (Some(Source { text, .. }), _) if text == "_Atomic" => {
                say!(
                    lang,
                    "Its own alignment is {align}, as `_Atomic` has it for access in one step.",
                    "自身对齐值是 {align}，这是 `_Atomic` 为一次完成访问所要求的。"
                )
            }
            (Some(Source { text, .. }), _) => {
                say!(
                    lang,
                    "Its own alignment is {align}, set by an attribute on `{text}`.",
                    "自身对齐值是 {align}，由 `{text}` 上的属性指定。"
                )
            }
            _ if field.bitfield => {
                say!(lang, "Its type's own alignment is {align}.", "其类型的自身对齐值是 {align}。")
            }
            _ if field.is_array() => {
                say!(
                    lang,
                    "Its own alignment is {align}: an array aligns as its element, whatever its size.",
                    "自身对齐值是 {align}：数组按其元素对齐，与数组大小无关。"
                )
            }
            (_, Some(held)) if !self.is_raised(&self.layouts[held]) => {
                say!(
                    lang,
                    "Its own alignment is {align}: a nested record aligns as its strictest member.",
                    "自身对齐值是 {align}：嵌套的结构按其对齐最严格的成员对齐。"
                )
            }
            (_, Some(_)) => say!(
                lang,
                "Its own alignment is {align}, which its definition asks for.",
                "自身对齐值是 {align}，由其定义中的属性指定。"
            ),
            _ if u64::from(align) * 8 != field.bit_size => {
                say!(
                    lang,
                    "Its own alignment is {align} on this target: alignment is not size.",
                    "在此平台上自身对齐值是 {align}：对齐值不等于大小。"
                )
            }
            _ => say!(lang, "Its own alignment is {align}.", "自身对齐值是 {align}。"),
        }
    }

    fn is_raised(&self, record: &Record) -> bool {
        let mut of_whole = record.explanation.iter().flat_map(|explanation| explanation.of(None));
        of_whole.any(|reason| matches!(reason.event.step, Step::Adjust { rule: Rule::Aligned, .. }))
    }

    /// For the record as a whole: that a pack was in force and capped nothing.
    fn idle_pack(&self, align: u32) -> Option<String> {
        let (pack, source) =
            self.explanation.pack.as_ref().filter(|(pack, _)| self.field.is_none() && *pack >= align)?;
        let acted = |reason: &Reason| {
            matches!(
                reason.event.step,
                Step::Adjust { rule: Rule::Pack, .. } | Step::Loose { rule: Rule::Pack }
            )
        };
        let source = self.source(Some(source), Rule::Pack);
        (!self.explanation.reasons.iter().any(acted)).then(|| {
            say!(
                self.lang,
                "{source} changes nothing, as no member aligns beyond {pack}.",
                "{source} 不起作用，因为没有成员的对齐值超过 {pack}。"
            )
        })
    }

    fn source(&self, source: Option<&Source>, rule: Rule) -> String {
        let lang = self.lang;
        match (source, rule) {
            (Some(Source { text, location: Some(location) }), _) => {
                let (text, location) = (printable(text), printable(&location.to_string()).into_owned());
                say!(lang, "`{text}` at {location}", "{location} 处的 `{text}`")
            }
            (Some(Source { text, .. }), Rule::Typedef) => {
                say!(lang, "The typedef `{text}`", "类型别名 `{text}`")
            }
            (Some(Source { text, .. }), Rule::AlignedType) => {
                say!(lang, "The attribute on `{text}`", "`{text}` 上的属性")
            }
            (Some(Source { text, .. }), _) => {
                say!(lang, "The compiler setting `{text}`", "编译选项 `{text}`")
            }
            (None, Rule::Abi) => say!(lang, "This target's ABI", "此平台的 ABI"),
            (None, Rule::MsStruct) => {
                say!(lang, "Microsoft-style layout (`ms_struct`)", "微软风格布局（`ms_struct`）")
            }
            (None, Rule::AlignedType) => {
                say!(lang, "An explicit alignment inside its type", "其类型中显式指定的对齐")
            }
            (None, _) => say!(lang, "An attribute", "某个属性"),
        }
    }

    fn adjusted(&self, from: u32, to: u32, rule: Rule, source: Option<&Source>, is_last: bool) -> String {
        let (lang, source) = (self.lang, self.source(source, rule));
        let change = match rule {
            Rule::Pack => say!(
                lang,
                "{source} caps it at the smaller of {from} and {to}",
                "{source} 限制了它，取 {from} 与 {to} 中较小者"
            ),
            Rule::AlignedType => say!(
                lang,
                "{source} makes it {to}, and no pack lowers that",
                "{source} 使其为 {to}，pack 不能将其降低"
            ),
            Rule::Abi if to < from && self.field.is_some_and(|field| !field.bitfield) => {
                say!(
                    lang,
                    "{source} lowers it from {from} to {to} inside a record: alignment is not size",
                    "在结构内部，{source} 将其从 {from} 降为 {to}：对齐值不等于大小"
                )
            }
            _ if to < from => {
                say!(lang, "{source} lowers it from {from} to {to}", "{source} 将其从 {from} 降为 {to}")
            }
            _ => say!(lang, "{source} raises it from {from} to {to}", "{source} 将其从 {from} 提高到 {to}"),
        };
        match is_last {
            true => say!(
                lang,
                "{change}, so its effective alignment is {to}.",
                "{change}，因此有效对齐值为 {to}。"
            ),
            false => say!(lang, "{change}.", "{change}。"),
        }
    }

    fn advanced(&self, from_bit: u64, to_bit: u64, gap: Gap) -> Option<String> {
        let lang = self.lang;
        let (from, to, padding) = (position(from_bit), position(to_bit), lang.amount(to_bit - from_bit));
        let is_union = self.record.kind == RecordKind::Union;
        Some(match gap {
            Gap::Alignment { .. } if is_union => {
                say!(lang, "Every member of a union starts at 0.", "联合体的每个成员都从偏移 0 开始。")
            }
            Gap::Alignment { align } if from_bit == to_bit => {
                say!(
                    lang,
                    "The next free offset, {from}, is a multiple of its effective alignment, {align}: no padding.",
                    "下一个可用偏移 {from} 是有效对齐值 {align} 的整数倍，无需填充。"
                )
            }
            Gap::Alignment { align } => say!(
                lang,
                "The next free offset, {from}, rounds up to {to}, a multiple of its effective alignment, {align}: {padding} of padding.",
                "下一个可用偏移 {from} 向上取整到 {to}（有效对齐值 {align} 的整数倍），填充 {padding}。"
            ),
            Gap::Straddle { align } => say!(
                lang,
                "From {from} it would cross the edge of a unit of its type, so it moves to {to}, a multiple of {align}: {padding} of padding.",
                "从 {from} 开始会跨越其类型的存储单元边界，所以移到 {to}（{align} 的整数倍），填充 {padding}。"
            ),
            Gap::ZeroWidth { .. } if from_bit == to_bit => {
                say!(
                    lang,
                    "A bit-field of no width ends the unit, here with no padding.",
                    "宽度为 0 的位域结束当前存储单元，这里无需填充。"
                )
            }
            Gap::ZeroWidth { align } => say!(
                lang,
                "A bit-field of no width ends the unit: {from} rounds up to {to}, a multiple of {align}, which is {padding} of padding.",
                "宽度为 0 的位域结束当前存储单元：{from} 向上取整到 {to}（{align} 的整数倍），填充 {padding}。"
            ),
            Gap::UnitFull => say!(
                lang,
                "The open unit has too few bits left, so it closes at {to}: {padding} of padding.",
                "当前存储单元剩余的位不够，于是在 {to} 结束，填充 {padding}。"
            ),
            Gap::UnitSizeDiffers => say!(
                lang,
                "Under Microsoft's rules only types of one size share a unit, so the open one closes at {to}: {padding} of padding.",
                "按微软的规则，只有大小相同的类型才共用存储单元，于是当前单元在 {to} 结束，填充 {padding}。"
            ),
            Gap::UnitEnds if from_bit == to_bit => return None,
            Gap::UnitEnds => say!(
                lang,
                "Under Microsoft's rules a unit of bit-fields keeps its whole size, up to {to}: {padding} of padding.",
                "按微软的规则，位域的存储单元占满整个大小，直到 {to}，填充 {padding}。"
            ),
            Gap::Tail { align } if from_bit == to_bit => {
                say!(
                    lang,
                    "Its members end at {from}, a multiple of {align}: no tail padding.",
                    "成员在 {from} 处结束，是 {align} 的整数倍，末尾无需填充。"
                )
            }
            Gap::Tail { align } => say!(
                lang,
                "Its members end at {from}, which rounds up to {to}, a multiple of {align}, so that the next in an array is aligned: {padding} of tail padding.",
                "成员在 {from} 处结束，向上取整到 {to}（{align} 的整数倍），使数组中的下一个元素也对齐，末尾填充 {padding}。"
            ),
            Gap::SameType => say!(
                lang,
                "An object of the same class is at {from} already, and two may not share an address, so it moves to {to}.",
                "{from} 处已有同一个类的对象，二者不能共用地址，所以移到 {to}。"
            ),
            Gap::BetweenEmpty => say!(
                lang,
                "Under Microsoft's rules it may not touch the base before it, as both have an empty object there: {padding} of padding.",
                "按微软的规则，它与前一个基类相接处都是空对象，不能紧挨，填充 {padding}。"
            ),
            Gap::Injected { .. } if from_bit == to_bit => return None,
            Gap::Injected { align } => say!(
                lang,
                "Under Microsoft's rules what follows moves on by a multiple of the class's alignment, {align}: {padding} of padding.",
                "按微软的规则，其后的内容按类的对齐值 {align} 的整数倍后移，填充 {padding}。"
            ),
            Gap::Overhang => say!(
                lang,
                "An object that overlaps others reaches from {from} to {to}.",
                "与其他成员重叠的对象从 {from} 延伸到 {to}。"
            ),
            Gap::NeverEmpty => say!(
                lang,
                "Nothing is in it, and here no record is empty: it takes {padding}.",
                "其中没有内容，而这里不允许大小为 0，所以占 {padding}。"
            ),
        })
    }

    fn unit(&self, start: u64, size: u64, joined: bool) -> String {
        match joined {
            true => say!(
                self.lang,
                "It fits in the {size}-byte unit at offset {start}, and joins it.",
                "偏移 {start} 处 {size} 字节的存储单元放得下它，于是加入该单元。"
            ),
            false => say!(
                self.lang,
                "It opens a unit of its type's size, {size}, at offset {start}.",
                "它在偏移 {start} 处开启一个 {size} 字节（其类型的大小）的存储单元。"
            ),
        }
    }

    fn loose(&self, rule: Rule, source: Option<&Source>) -> String {
        let source = self.source(source, rule);
        say!(
            self.lang,
            "{source} lets it take the next free bit, with no regard for units.",
            "{source} 使它紧接着下一个可用的位存放，不考虑存储单元。"
        )
    }

    fn placed(&self, bit_offset: u64, bit_size: u64) -> Option<String> {
        let (lang, bitfield) = (self.lang, self.field?.bitfield);
        let (offset, last_bit) = (position(bit_offset), (bit_offset + bit_size).saturating_sub(1));
        let (first, last) = (bit_offset / 8, last_bit / 8);
        Some(match bit_size {
            0 if bitfield => return None,
            0 => say!(lang, "Its offset is {offset}, and it takes no bytes.", "偏移为 {offset}，不占字节。"),
            1 => say!(lang, "It takes bit {bit_offset}.", "占第 {bit_offset} 位。"),
            _ if bitfield && first != last && !bit_offset.is_multiple_of(8) => {
                say!(
                    lang,
                    "It takes bits {bit_offset} to {last_bit}: a bit-field may cross a byte boundary.",
                    "占第 {bit_offset} 到 {last_bit} 位：位域可以跨越字节边界。"
                )
            }
            _ if bitfield => say!(
                lang,
                "It takes bits {bit_offset} to {last_bit}.",
                "占第 {bit_offset} 到 {last_bit} 位。"
            ),
            8 => say!(lang, "Its offset is {offset}.", "偏移为 {offset}。"),
            _ => say!(
                lang,
                "Its offset is {offset}: it takes bytes {first} to {last}.",
                "偏移为 {offset}，占第 {first} 到 {last} 字节。"
            ),
        })
    }
}
