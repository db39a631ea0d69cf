//! padmap against what the compilers said when `padmap-lab record` last ran. It needs no compiler.

use padmap_lab::compiler::RealCompiler;
use padmap_lab::{check, recorded};
use rayon::prelude::*;

#[test]
fn every_target_gives_its_compilers_recorded_layouts() -> anyhow::Result<()> {
    let compare = |RealCompiler { target, .. }| {
        let stored = recorded::stored(target)?;
        check::same_lines(target, &recorded::computed(target)?, &stored).map(|()| stored.len())
    };
    let lines = check::all_pass(RealCompiler::all().into_par_iter().map(compare).collect())?;
    assert!(lines > 5000, "only {lines} lines are recorded");
    Ok(())
}
