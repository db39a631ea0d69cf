//! Puts an input that may be damaged through every analysis and report. Any answer will do, but no panic and no hang.

use anyhow::{Result, ensure};
use padmap::compare::{self, Comparison};
use padmap::report::{self, View};
use padmap::{Address, Diagnostic, Field, Input, Layouts, Options, Target, access, decode, diff};

fn reports(all: &[Layouts]) -> Result<()> {
    let (layouts, out) = (&all[0], &mut std::io::sink());
    // The command refuses what opens to too much.
    let is_small = layouts.records().all(|record| layouts.expands_within(record, 2, 10_000));
    let view = View { map: true, expand: if is_small { 2 } else { 0 }, ..View::default() };
    let comparison = Comparison::new(all, compare::Options::default());
    report::write_text(layouts, view, out)?;
    report::write_json(layouts, view.expand, out)?;
    report::write_csv(all, view, out)?;
    report::write_svg(layouts, view, out)?;
    report::write_html(&comparison, "", view, out)?;
    report::write_comparison_text(&comparison, true, false, out)?;
    report::write_parts_text(layouts, 9, false, out)?;
    drop(report::assertions(all));
    drop(diff::Diff::new(layouts, &all[all.len() - 1], diff::Options::default()));
    for &id in layouts.listed.iter().rev().take(2) {
        let bit_size = layouts[id].size * 8;
        let value = Field { record: Some(id), bit_size, element_size: layouts[id].size, ..Field::default() };
        if let Ok(decoder) = decode::Decoder::new(&value, layouts) {
            let bytes: Vec<_> = (0..layouts[id].size.min(2000)).map(|at| (at * 151) as u8).collect();
            decode::print(&bytes[..], 0, &mut report::decode::Table::new(&decoder, Default::default()), out)?;
            decode::print(
                &bytes[..],
                0,
                &mut report::decode::Json::new(&decoder, Default::default(), false),
                out,
            )?;
        }
        let (leaves, align) =
            (access::leaves(layouts, &layouts[id], &[]), access::align_of(layouts, &layouts[id]));
        if let (Ok(leaves), Ok(align)) = (leaves, align)
            && let Ok(warp) = access::gpu::Warp::over(&leaves, layouts[id].size, align, 0)
        {
            access::advise(layouts, id, align, &leaves, warp.traffic, |traffic| (traffic.sectors, 0));
        }
    }
    Ok(())
}

/// For source or saved JSON. Returns how many records it has.
pub fn records(input: Input, targets: &[Target]) -> Result<usize> {
    let options =
        Options { flags: vec!["--sysroot=nowhere".to_owned()], explain: true, ..Options::default() };
    let Ok((all, diagnostics)) = padmap::show_each(vec![input], targets, &options) else { return Ok(0) };
    report::write_diagnostics(&diagnostics, false, &mut std::io::sink())?;
    reports(&all)?;
    ensure!(
        diagnostics.iter().any(Diagnostic::is_error)
            || all.iter().all(|layouts| layouts.unresolved.is_empty()),
        "a record is unresolved with no error"
    );
    Ok(all[0].listed.len())
}

pub fn binary(input: Input) -> Result<()> {
    let (options, out) = (Options::default(), &mut std::io::sink());
    if let Ok(report) = padmap::show(vec![input.clone()], &options) {
        reports(&[report.layouts])?;
    }
    if let Ok(globals) = padmap::globals(input.clone(), &options) {
        report::write_globals_text("", &globals.sections, false, out)?;
        for global in globals.sections.iter().flat_map(|section| &section.globals).take(2) {
            if let Ok((place, _)) =
                padmap::place(input.clone(), Address::Virtual(global.address.wrapping_add(9)), None, &options)
            {
                report::write_place_text(&place, false, out)?;
            }
        }
    }
    if let Ok((image, _)) = padmap::image(input, &options) {
        report::write_sections_text(&image, image.base, false, out)?;
    }
    Ok(())
}
