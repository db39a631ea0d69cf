//! A CPU's loads: one, or those of a record's members.

use std::io::{self, Write};

use padmap_abi::Target;
use padmap_analysis::access::Cpu;
use padmap_analysis::access::cpu::{Cost, InArray, Kind, Load, MemberCost, Outcome, RecordCost, Timing};
use padmap_model::Record;
use serde_json::{Value, json};

use super::percent;
use crate::json::{SCHEMA, write_value};
use crate::paint::{Canvas, FAINT, FAULT, PLAIN, TITLE, WASTE, printable};

/// Of a longer load only the first and the last blocks are drawn.
const MOST_BLOCKS: u64 = 8;

pub struct CpuRecord<'r> {
    pub target: Target,
    pub cpu: Cpu,
    pub record: &'r Record,
    /// The address of the array's first element.
    pub base: u64,
    pub cost: RecordCost,
}

fn counts(canvas: &mut Canvas, cpu: &Cpu, cost: Cost) {
    canvas.count(cost.bus_reads, "read").put(&format!(" on a bus of {}", cpu.bus));
    for (count, noun, size) in [(cost.cache_lines, "cache line", cpu.line), (cost.pages, "page", cpu.page)] {
        if size > 0 {
            canvas.put(", ").count(count, noun).put(" of ").number(size);
        }
    }
    canvas.put("\n");
}

fn verdict<'c>(canvas: &'c mut Canvas, cpu: &Cpu, outcome: Outcome, load: Load) -> &'c mut Canvas {
    let style = match outcome {
        Outcome::Aligned => return canvas.put("aligned"),
        Outcome::Split => WASTE,
        Outcome::Fault => FAULT,
    };
    canvas.styled(style, |canvas| canvas.put(outcome.name())).put(": ");
    let is_atomic = load.kind == Kind::Atomic;
    canvas.put(if outcome == Outcome::Split && cpu.is_strict() && !is_atomic {
        "it takes more than one load, and each of those is aligned"
    } else {
        cpu.on_misaligned[usize::from(is_atomic)]
    })
}

pub fn write_load_text(
    target: &Target,
    cpu: &Cpu,
    load: Load,
    timings: &[Timing],
    color: bool,
    out: &mut dyn Write,
) -> io::Result<()> {
    let (mut canvas, cost) = (Canvas::new(color), cpu.cost(load));
    canvas.styled(TITLE, |canvas| canvas.count(load.size, "byte").put(" at ").number(load.address));
    canvas.put(&format!(" on {}\n  ", target.platform.triple));
    counts(&mut canvas, cpu, cost);
    let (first, last) = (load.address / cpu.bus, load.address / cpu.bus + cost.bus_reads - 1);
    let columns = (last * cpu.bus).to_string().len();
    for block in (first..last).take(MOST_BLOCKS as usize - 1).chain([last]) {
        if block == last && cost.bus_reads > MOST_BLOCKS {
            canvas.put("    ...\n");
        }
        canvas.put("    ").right(&(block * cpu.bus).to_string(), columns).put(" |");
        for byte in block * cpu.bus..(block + 1) * cpu.bus {
            let is_wanted = (load.address..load.address + load.size).contains(&byte);
            canvas.styled(if is_wanted { PLAIN } else { FAINT }, |canvas| {
                canvas.put(if is_wanted { "#" } else { "." })
            });
        }
        canvas.put("|\n");
    }
    verdict(canvas.put("  "), cpu, cost.outcome, load).put("\n");

    if let [aligned, ..] = timings {
        let row = |timing: &Timing| {
            let Cost { bus_reads, cache_lines, pages, .. } = timing.cost;
            let counts = [timing.address, bus_reads, cache_lines, pages].map(|count| count.to_string());
            let times = [
                format!("{:.2} ns", timing.nanoseconds),
                format!("{:.2}x", timing.nanoseconds / aligned.nanoseconds),
            ];
            [&[timing.name.to_owned()][..], &counts, &times].concat()
        };
        let heading =
            ["measured here", "address", "reads", "lines", "pages", "latency", "ratio"].map(String::from);
        canvas
            .put("\n")
            .table(&[heading.into()].into_iter().chain(timings.iter().map(row)).collect::<Vec<_>>());
    }
    out.write_all(canvas.text.as_bytes())
}

pub fn write_record_text(shown: &CpuRecord, color: bool, out: &mut dyn Write) -> io::Result<()> {
    let (CpuRecord { target, cpu, record, base, cost }, mut canvas) = (shown, Canvas::new(color));
    canvas
        .styled(TITLE, |canvas| canvas.put(&printable(&record.title())))
        .put(", ")
        .count(record.size, "byte");
    canvas.put(&format!(" at {base} on {}\n", target.platform.triple));
    counts(&mut canvas, cpu, cost.first);
    let row = |MemberCost { leaf, first, in_array, .. }: &MemberCost| {
        let numbers =
            [leaf.offset, leaf.size, first.bus_reads, first.cache_lines].map(|number| number.to_string());
        [
            &[printable(&leaf.path).into_owned()][..],
            &numbers,
            &[first.outcome.name().to_owned(), shares(in_array)],
        ]
        .concat()
    };
    let heading = ["member", "offset", "size", "reads", "lines", "outcome", "in an array"].map(String::from);
    canvas
        .put("\n")
        .table(&[heading.into()].into_iter().chain(cost.members.iter().map(row)).collect::<Vec<_>>());
    if cost.element.across_lines > 0.0 {
        canvas.put(&format!(
            "\nIn an array, {} of the elements take a cache line more than their size needs.\n",
            percent(cost.element.across_lines)
        ));
    }
    let worst = cost.members.iter().find(|member| member.in_array.worst.outcome == cost.worst_outcome);
    if let Some(member) = worst.filter(|_| cost.worst_outcome != Outcome::Aligned) {
        canvas.put(&format!(
            "\nThe worst is a load through a pointer to `{}`.\n  ",
            printable(&member.leaf.path)
        ));
        verdict(&mut canvas, cpu, cost.worst_outcome, member.load).put("\n");
        if cost.worst_outcome == Outcome::Fault && member.load.kind != Kind::Atomic {
            canvas.put(
                "A packed member that is reached by its name is safe: the compiler loads it in pieces.\n",
            );
        }
    }
    out.write_all(canvas.text.as_bytes())
}

fn shares(in_array: &InArray) -> String {
    let all = [
        (in_array.misaligned, in_array.worst.outcome.name()),
        (in_array.across_lines, "across lines"),
        (in_array.across_pages, "across pages"),
    ];
    let some = all
        .iter()
        .filter(|(share, _)| *share > 0.0)
        .map(|(share, what)| format!("{} {what}", percent(*share)));
    some.collect::<Vec<_>>().join(", ")
}

/// `object` with the keys of `cost` after its own, and then those of `more`.
fn with_cost(mut object: Value, cost: Cost, more: Value) -> Value {
    let cost = json!({ "bus_reads": cost.bus_reads, "cache_lines": cost.cache_lines, "pages": cost.pages, "outcome": cost.outcome.name() });
    for (key, value) in [cost, more].iter().filter_map(Value::as_object).flatten() {
        object[key] = value.clone();
    }
    object
}

fn machine(target: &Target, cpu: &Cpu) -> Value {
    json!({ "schema": SCHEMA, "target": target.to_string(), "bus": cpu.bus, "cache_line": cpu.line, "page": cpu.page })
}

pub fn write_load_json(
    target: &Target,
    cpu: &Cpu,
    load: Load,
    timings: &[Timing],
    out: &mut dyn Write,
) -> io::Result<()> {
    let blocks = load.address / cpu.bus * cpu.bus;
    let mut document = with_cost(machine(target, cpu), cpu.cost(load), json!({ "first_block": blocks }));
    if let [aligned, ..] = timings {
        let timed = |timing: &Timing| {
            let times = json!({ "nanoseconds": timing.nanoseconds, "ratio": timing.nanoseconds / aligned.nanoseconds });
            with_cost(json!({ "name": timing.name, "offset": timing.address }), timing.cost, times)
        };
        document["measured"] = timings.iter().map(timed).collect();
    }
    write_value(&document, out)
}

pub fn write_record_json(shown: &CpuRecord, out: &mut dyn Write) -> io::Result<()> {
    let CpuRecord { target, cpu, record, cost, .. } = shown;
    let member = |MemberCost { leaf, first, in_array, .. }: &MemberCost| {
        let InArray { worst, misaligned, across_lines, across_pages } = *in_array;
        let shares =
            json!({ "misaligned": misaligned, "across_lines": across_lines, "across_pages": across_pages });
        let own =
            json!({ "name": leaf.path, "type": leaf.type_name, "offset": leaf.offset, "size": leaf.size });
        with_cost(own, *first, json!({ "in_array": with_cost(json!({}), worst, shares) }))
    };
    let more = json!({
        "name": record.name,
        "size": record.size,
        "across_lines": cost.element.across_lines,
        "across_pages": cost.element.across_pages,
        "members": cost.members.iter().map(member).collect::<Value>(),
    });
    write_value(
        &with_cost(machine(target, cpu), Cost { outcome: cost.worst_outcome, ..cost.first }, more),
        out,
    )
}
