//! Static assertions that pin layouts, for C11 and C++11 alike.

use std::fmt::Write;

use padmap_abi::Target;
use padmap_model::{Known, Layouts, Member, Record};

const START: &str = "\
/* Written by `padmap asserts`. Include it after the declarations that it checks. */
#ifndef offsetof
#include <stddef.h>
#endif

#ifdef __cplusplus
#define PADMAP_ASSERT(test) static_assert(test, #test)
#define PADMAP_ALIGNOF(type) alignof(type)
#else
#define PADMAP_ASSERT(test) _Static_assert(test, #test)
#define PADMAP_ALIGNOF(type) _Alignof(type)
#endif
";
const END: &str = "\n#undef PADMAP_ASSERT\n#undef PADMAP_ALIGNOF\n";

#[derive(Debug, thiserror::Error)]
pub enum AssertsError {
    #[error(
        "{0} and {1} lay these records out differently, but no predefined macro tells them apart; write a file for each"
    )]
    Indistinct(String, String),
    #[error(transparent)]
    Target(#[from] padmap_abi::TargetError),
}

/// For one target the assertions are unconditional, so that they fail wherever the layout is another.
pub fn assertions(all: &[Layouts]) -> Result<String, AssertsError> {
    let bodies: Vec<_> = all.iter().map(body).collect();
    let mut text = START.to_owned();
    if let [Layouts { target, .. }] = all {
        text += &format!("\n/* The layouts on {target}. */\n{}", bodies[0]);
    } else {
        let targets = &all
            .iter()
            .map(|layouts| Ok((layouts.target.parse()?, layouts)))
            .collect::<Result<Vec<(Target, _)>, AssertsError>>()?[..];
        let conditions = conditions(targets, &bodies)?;
        let mut keyword = "#if";
        for (index, body) in
            bodies.iter().enumerate().filter(|(index, body)| !bodies[..*index].contains(body))
        {
            let sharing = || (index..targets.len()).filter(|&other| bodies[other] == *body);
            let mut tests: Vec<_> = sharing().map(|other| format!("({})", conditions[other])).collect();
            tests.dedup();
            let names: Vec<_> = sharing().map(|other| targets[other].0.to_string()).collect();
            text += &format!(
                "\n{keyword} {}\n/* The layouts on {}. */\n{body}",
                tests.join(" \\\n || "),
                names.join(", ")
            );
            keyword = "#elif";
        }
        text += "\n#else\n#error \"no layouts are pinned for this target; add it to `padmap asserts -t`\"\n#endif\n";
    }
    Ok(text + END)
}

/// The compiler is tested only where the layouts need it.
fn conditions(targets: &[(Target, &Layouts)], bodies: &[String]) -> Result<Vec<String>, AssertsError> {
    let platforms: Vec<_> = targets.iter().map(|(target, _)| target.platform.condition()).collect();
    let condition = |(index, (target, _)): (usize, &(Target, &Layouts))| {
        let mut rivals = (0..targets.len())
            .filter(|&other| platforms[other] == platforms[index] && bodies[other] != bodies[index])
            .peekable();
        if rivals.peek().is_none() {
            return Ok(platforms[index].clone());
        }
        match rivals.find(|&other| targets[other].0.compiler.condition() == target.compiler.condition()) {
            Some(twin) => Err(AssertsError::Indistinct(target.to_string(), targets[twin].0.to_string())),
            None => Ok(format!("{} && {}", platforms[index], target.compiler.condition())),
        }
    };
    targets.iter().enumerate().map(condition).collect()
}

fn body(layouts: &Layouts) -> String {
    let mut text = String::new();
    // A header may go on to define a macro with a member's name.
    for name in &layouts.shadowed {
        let _ = writeln!(text, "#pragma push_macro(\"{name}\")\n#undef {name}");
    }
    for record in layouts.records() {
        text.push('\n');
        let Some(in_c) = &record.spelling else {
            let _ = writeln!(
                text,
                "/* {} has no name outside its own declaration or function. */",
                record.title()
            );
            continue;
        };
        let of = |name: &str| match name.starts_with("__typeof__") {
            // A comma would end a macro's argument.
            false if name.contains(',') => {
                format!(
                    "#define PADMAP_TYPE {name}\n{}#undef PADMAP_TYPE\n",
                    of_record(layouts, record, "PADMAP_TYPE")
                )
            }
            true => format!(
                "#if defined __GNUC__ || defined __clang__\n{}#endif\n",
                of_record(layouts, record, name)
            ),
            false => of_record(layouts, record, name),
        };
        let _ = match &record.cpp_spelling {
            Some(in_cpp) if in_cpp == in_c => write!(text, "{}", of(in_c)),
            Some(in_cpp) => write!(text, "#ifdef __cplusplus\n{}#else\n{}#endif\n", of(in_cpp), of(in_c)),
            None => write!(text, "#ifndef __cplusplus\n{}#endif\n", of(in_c)),
        };
    }
    for name in &layouts.shadowed {
        let _ = writeln!(text, "#pragma pop_macro(\"{name}\")");
    }
    text
}

fn of_record(layouts: &Layouts, record: &Record, name: &str) -> String {
    let mut text = format!("PADMAP_ASSERT(sizeof({name}) == {});\n", record.size);
    text.extend(record.align.map(|align| format!("PADMAP_ASSERT(PADMAP_ALIGNOF({name}) == {align});\n")));
    // An anonymous member hides its fields if it is private itself.
    let hides = |member: &Member| member.field.is_private && member.field.name.is_none();
    let hidden: Vec<_> = layouts.flattened(record).filter(hides).map(|member| member.bits()).collect();
    for member in layouts
        .members(record)
        .filter(|member| member.field.role.is_none() && member.field.known == Known::All)
    {
        let is_private =
            member.field.is_private || hidden.iter().any(|bits| bits.contains(&member.bit_offset));
        let (field, offset, size) =
            (member.field.name.as_deref().unwrap_or_default(), member.bit_offset, member.field.bit_size);
        let _ = match size {
            _ if is_private => writeln!(text, "/* {field} is private. */"),
            _ if member.field.bitfield => writeln!(
                text,
                "/* {field} is a bit-field of width {size} at bit {offset}; no assertion can see it. */"
            ),
            // A flexible array has no `sizeof`, and a reference's is that of what it refers to.
            _ if size == 0 || member.field.is_reference => {
                writeln!(text, "PADMAP_ASSERT(offsetof({name}, {field}) == {});", offset / 8)
            }
            _ => writeln!(
                text,
                "PADMAP_ASSERT(offsetof({name}, {field}) == {} && sizeof((({name} *)0)->{field}) == {});",
                offset / 8,
                size / 8
            ),
        };
    }
    text
}
