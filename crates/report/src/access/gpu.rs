//! A warp's loads, with a picture of its lanes over sectors or banks.

use std::io::{self, Write};

use padmap_analysis::access::gpu::{BANKS, LANES, LINE, Request, SECTOR, Traffic, Warp};
use padmap_analysis::access::{Advice, Change};
use padmap_model::Record;
use serde_json::{Value, json};

use super::percent;
use crate::json::{SCHEMA, write_value};
use crate::paint::{Canvas, FAINT, PLAIN, TITLE, WASTE, printable};

/// The bytes of a sector that one character stands for.
const CELL: u64 = 4;

pub struct GpuLoad<'r> {
    pub warp: Warp,
    pub is_shared: bool,
    /// With its alignment.
    pub record: Option<(&'r Record, u32)>,
    pub advice: Vec<Advice>,
}

fn totals(canvas: &mut Canvas, traffic: &Traffic, is_shared: bool) {
    canvas.count(traffic.requests, "request").put(", ");
    if is_shared {
        canvas.count(traffic.wavefronts, "wavefront");
    } else {
        canvas.count(traffic.sectors, "sector").put(", ").count(traffic.lines, "line");
        canvas.put(&format!(", {} efficient", percent(traffic.efficiency())));
    }
    canvas.put("\n");
}

fn lanes(first: u64, last: u64) -> String {
    if first == last { first.to_string() } else { format!("{first}-{last}") }
}

/// A row for each line that is touched: in each of its sectors the bytes that are loaded, and by which lanes.
fn sectors(canvas: &mut Canvas, request: &Request) {
    let all: Vec<_> = (0..LANES).collect();
    let columns = request.of_lane(LANES - 1).to_string().len();
    for in_line in all.chunk_by(|&a, &b| request.of_lane(a) / LINE == request.of_lane(b) / LINE) {
        let line = request.of_lane(in_line[0]) / LINE * LINE;
        canvas.put("  ").right(&line.to_string(), columns).put(" |");
        for sector in (line..line + LINE).step_by(SECTOR as usize) {
            let own: Vec<_> = in_line
                .iter()
                .copied()
                .filter(|&lane| request.of_lane(lane) / SECTOR == sector / SECTOR)
                .collect();
            let (Some(&first), Some(&last)) = (own.first(), own.last()) else {
                canvas.spaces((SECTOR / CELL) as usize + 6).put("|");
                continue;
            };
            for cell in (sector..sector + SECTOR).step_by(CELL as usize) {
                let is_used = own
                    .iter()
                    .map(|&lane| request.of_lane(lane))
                    .any(|start| start < cell + CELL && cell < start + request.width);
                canvas.styled(if is_used { PLAIN } else { WASTE }, |canvas| {
                    canvas.put(if is_used { "#" } else { "." })
                });
            }
            canvas.styled(FAINT, |canvas| canvas.right(&lanes(first, last), 6)).put("|");
        }
        canvas.put("\n");
    }
}

/// A row for each group of lanes that is served together: the words that it wants of each bank.
fn banks(canvas: &mut Canvas, request: &Request) {
    canvas
        .styled(FAINT, |canvas| {
            (0..BANKS).fold(canvas.put("  bank       "), |canvas, bank| canvas.right(&bank.to_string(), 3))
        })
        .put("\n");
    for phase in request.phases() {
        canvas.put("  lanes ").left(&lanes(phase.start, phase.end - 1), 5);
        for words in request.words_by_bank(phase) {
            let count = if words == 0 { ".".to_owned() } else { words.to_string() };
            canvas.styled(if words > 1 { WASTE } else { PLAIN }, |canvas| canvas.right(&count, 3));
        }
        canvas.put("\n");
    }
}

pub fn write_gpu_text(load: &GpuLoad, color: bool, out: &mut dyn Write) -> io::Result<()> {
    let (GpuLoad { warp, is_shared, record, advice }, mut canvas) = (load, Canvas::new(color));
    let Some(first) = warp.requests.first() else { return Ok(()) };
    let memory = if *is_shared { "shared" } else { "global" };
    canvas.styled(TITLE, |canvas| canvas.put(&format!("A warp of {LANES} lanes in {memory} memory")));
    match record {
        Some((record, align)) => {
            canvas
                .put(&format!(", over an array of {}: ", printable(&record.title())))
                .count(record.size, "byte");
            canvas
                .put(if record.align.is_some() { ", aligned to " } else { ", assumed to align to " })
                .number((*align).into())
                .put("\n")
        }
        None => canvas.put(", ").count(first.stride, "byte").put(" apart\n"),
    };
    totals(&mut canvas, &warp.traffic, *is_shared);
    canvas.put(if warp.requests.len() > 1 { "\nIn the first request" } else { "\nIn it" });
    canvas.put(" each lane loads ").count(first.width, "byte").put(", lane 0 at ").number(first.address);
    if *is_shared {
        banks(canvas.put(". A bank gives one word a wavefront, and these are wanted of each:\n"), first);
    } else {
        sectors(canvas.put(". A row is a line, and a box a sector with its lanes:\n"), first);
    }
    for (index, Advice { change, size, traffic }) in advice.iter().enumerate() {
        let sized = |align: Option<u32>| {
            align.map(|align| format!("__align__({align}), ")).unwrap_or_default() + &format!("{size} bytes")
        };
        let what = match change {
            Change::Align(align) => sized(Some(*align)),
            Change::Reorder(order, align) => {
                format!("the order {}; {}", printable(&order.join(", ")), sized(*align))
            }
            Change::StructOfArrays => "a struct of arrays".to_owned(),
        };
        totals(
            canvas.put(if index == 0 { "\n" } else { "" }).put(&format!("With {what}: ")),
            traffic,
            *is_shared,
        );
    }
    out.write_all(canvas.text.as_bytes())
}

fn with_traffic(mut object: Value, traffic: &Traffic, is_shared: bool) -> Value {
    object["requests"] = traffic.requests.into();
    if is_shared {
        object["wavefronts"] = traffic.wavefronts.into();
    } else {
        object["sectors"] = traffic.sectors.into();
        object["lines"] = traffic.lines.into();
        object["efficiency"] = traffic.efficiency().into();
    }
    object
}

pub fn write_gpu_json(load: &GpuLoad, out: &mut dyn Write) -> io::Result<()> {
    let GpuLoad { warp, is_shared, record, advice } = load;
    let mut document = with_traffic(json!({ "schema": SCHEMA }), &warp.traffic, *is_shared);
    document["loads"] = warp
        .requests
        .iter()
        .map(|request| json!({ "offset": request.address, "size": request.width }))
        .collect();
    if let Some((record, align)) = record {
        let option = |Advice { change, size, traffic }: &Advice| {
            let what = match change {
                Change::Align(align) => json!({ "change": "align", "align": align, "size": size }),
                Change::Reorder(order, align) => {
                    json!({ "change": "reorder", "order": order, "align": align, "size": size })
                }
                Change::StructOfArrays => json!({ "change": "struct-of-arrays" }),
            };
            with_traffic(what, traffic, *is_shared)
        };
        (document["name"], document["size"], document["align"]) =
            (json!(record.name), json!(record.size), json!(align));
        document["assumes_align"] = record.align.is_none().into();
        document["advice"] = advice.iter().map(option).collect();
    }
    write_value(&document, out)
}
