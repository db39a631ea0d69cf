//! Compares padmap with a compiler on one source.

use std::collections::HashSet;

use anyhow::{Result, bail, ensure};
use padmap::{Input, Layouts, Options, Target};

use crate::compiler::RealCompiler;
use crate::{probe, words};

/// Which records of a source to compare.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Scope {
    Own,
    WithSystemHeaders,
}

/// padmap's layouts, which must come with no error.
pub fn layouts(target: Target, flags: &[String], source: &[u8], scope: Scope) -> Result<Layouts> {
    let options = Options {
        target: Some(target),
        flags: flags.to_vec(),
        all: scope == Scope::WithSystemHeaders,
        ..Options::default()
    };
    let report = padmap::show(vec![Input::text("input.c", source)], &options)?;
    let errors: Vec<_> = report
        .diagnostics
        .iter()
        .filter(|diagnostic| diagnostic.is_error())
        .take(5)
        .map(ToString::to_string)
        .collect();
    ensure!(errors.is_empty(), "padmap refuses on {target}:\n{}", errors.join("\n"));
    Ok(report.layouts)
}

pub fn same_lines(target: Target, ours: &[String], theirs: &[String]) -> Result<()> {
    let differing: Vec<_> = ours.iter().zip(theirs).filter(|(ours, theirs)| ours != theirs).collect();
    if !differing.is_empty() {
        let shown: String = differing
            .iter()
            .take(3)
            .map(|(ours, theirs)| format!("\n  padmap    {ours}\n  compiler  {theirs}"))
            .collect();
        bail!("{} of {} records differ on {target}{shown}", differing.len(), ours.len());
    }
    ensure!(
        ours.len() == theirs.len(),
        "padmap has {} records on {target}, and the compiler {}",
        ours.len(),
        theirs.len()
    );
    Ok(())
}

/// Returns how many records agree. With system headers, it also checks that padmap missed no tag.
pub fn against(compiler: &RealCompiler, flags: &[String], source: &[u8], scope: Scope) -> Result<usize> {
    let layouts = layouts(compiler.target, flags, source, scope)?;
    let ours = probe::computed(&layouts);
    same_lines(compiler.target, &ours, &probe::measured(compiler, flags, source, &layouts)?)?;
    if scope == Scope::WithSystemHeaders {
        let listed: HashSet<&str> = layouts.records().filter_map(|record| record.name.as_deref()).collect();
        let preprocessed = compiler.run(&[flags, &words("-E")].concat(), source)?;
        let missed: Vec<_> = tags_defined(&String::from_utf8_lossy(&preprocessed))
            .into_iter()
            .filter(|tag| !listed.contains(&**tag))
            .collect();
        ensure!(missed.is_empty(), "padmap does not list {missed:?} on {}", compiler.target);
    }
    Ok(ours.len())
}

/// The tags that preprocessed text defines outside functions, and outside the compiler's own headers.
fn tags_defined(preprocessed: &str) -> Vec<String> {
    let mut tags = Vec::new();
    let (mut in_own_header, mut function_depth, mut parentheses) = (false, 0, 0);
    // The last three tokens outside parentheses, a group in parentheses standing as one.
    let mut last = ["", "", ""];
    for line in preprocessed.lines() {
        if line.trim_start().starts_with('#') {
            in_own_header =
                line.split('"').nth(1).filter(|_| line.starts_with("# ")).map_or(in_own_header, |path| {
                    path.contains("/lib/gcc") && !path.contains("/../") || path.contains("/lib/clang/")
                });
            continue;
        }
        for token in tokens(line) {
            match (token, last) {
                ("(", _) => parentheses += 1,
                (")", _) => parentheses -= 1,
                _ if parentheses > 0 => continue,
                ("{", _) if function_depth > 0 => function_depth += 1,
                ("}", _) if function_depth > 0 => function_depth -= 1,
                ("{", [_, "struct" | "union", tag]) if !in_own_header => tags.push(tag.to_owned()),
                ("{", [.., ")"]) => function_depth = 1,
                _ => {}
            }
            match token {
                _ if parentheses > 0 => {}
                ")" if matches!(last[2], "__attribute__" | "__declspec") => last = ["", last[0], last[1]],
                _ => last = [last[1], last[2], token],
            }
        }
    }
    tags
}

fn tokens(mut line: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        line = line.trim_start();
        let first = line.chars().next()?;
        let is_word = |c: char| c.is_alphanumeric() || c == '_';
        let mut escaped = true;
        let length = match first {
            '"' | '\'' => line
                .find(|c| {
                    !std::mem::replace(&mut escaped, false) && {
                        escaped = c == '\\';
                        c == first
                    }
                })
                .map_or(line.len(), |end| end + 1),
            _ if is_word(first) => line.find(|c| !is_word(c)).unwrap_or(line.len()),
            _ => first.len_utf8(),
        };
        let token;
        (token, line) = line.split_at(length);
        Some(token)
    })
}

/// Fails with every error among `results`; else gives the sum of their counts.
pub fn all_pass(results: Vec<Result<usize>>) -> Result<usize> {
    let errors: Vec<_> =
        results.iter().filter_map(|result| Some(format!("{:#}", result.as_ref().err()?))).collect();
    ensure!(errors.is_empty(), "{} of {} checks fail\n{}", errors.len(), results.len(), errors.join("\n"));
    Ok(results.into_iter().flatten().sum())
}
