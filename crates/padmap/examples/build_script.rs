use std::fmt::Write;
use std::path::Path;

use padmap::{Input, Options};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-changed=packet.h");
    let options = Options { target: Some(std::env::var("TARGET")?.parse()?), ..Options::default() };
    let report = padmap::show(vec![Input::File("packet.h".into())], &options)?;
    let packet = report.layouts.record("packet").ok_or_else(|| format!("{:?}", report.diagnostics))?;

    let mut checks = format!("const _: () = assert!(size_of::<Packet>() == {});\n", packet.size);
    for member in report.layouts.members(packet).filter(|member| !member.field.bitfield) {
        let (name, offset) = (member.field.name.as_deref().unwrap_or_default(), member.bit_offset / 8);
        writeln!(checks, "const _: () = assert!(std::mem::offset_of!(Packet, {name}) == {offset});")?;
    }
    Ok(std::fs::write(Path::new(&std::env::var("OUT_DIR")?).join("layout.rs"), checks)?)
}
