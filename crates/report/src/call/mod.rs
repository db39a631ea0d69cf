//! `call`: where each argument lies, as a table and a picture of the stack, or as JSON.

mod json;
mod stack;

use std::io::{self, Write};

use padmap_abi::call::{Adjustment, Call, Origin, Parameter, Passing, Placed, Prototype, Slot};

pub use self::json::write_json;
use crate::paint::{Canvas, FAINT, PLAIN, TITLE, printable, width};

/// The result's, or an argument's.
struct Value<'v> {
    label: String,
    parameter: &'v Parameter,
    passing: &'v Passing,
}

/// The arguments, and then the result.
fn values(Placed { prototype, call, .. }: &Placed) -> Vec<Value<'_>> {
    let argument = |(index, (parameter, passing)): (usize, (&'_ Parameter, _))| {
        let dots = if parameter.origin == Origin::Variadic { "..." } else { "" };
        (
            parameter
                .name
                .as_deref()
                .map_or_else(|| format!("{dots}#{}", index + 1), |name| printable(name).into()),
            passing,
        )
    };
    let arguments = prototype.parameters.iter().zip(&call.arguments).enumerate().map(argument);
    let result = call.result.iter().map(|passing| ("(result)".to_owned(), passing));
    let parameters = prototype.parameters.iter().chain(&prototype.result);
    arguments
        .chain(result)
        .zip(parameters)
        .map(|((label, passing), parameter)| Value { label, parameter, passing })
        .collect()
}

fn title(prototype: &Prototype) -> String {
    let declared =
        prototype.parameters.iter().filter(|it| it.origin == Origin::Declared).map(|it| &*it.type_name);
    let all: Vec<_> = declared.chain(prototype.is_variadic.then_some("...")).collect();
    let result = prototype.result.as_ref().map_or("void", |result| &result.type_name);
    let space = if result.ends_with(['*', '&']) { "" } else { " " };
    format!(
        "{result}{space}{}({})",
        prototype.name,
        if all.is_empty() { "void".to_owned() } else { all.join(", ") }
    )
}

impl Value<'_> {
    fn type_name(&self) -> String {
        let own = printable(&self.parameter.type_name);
        match self.parameter.adjustment {
            Some(Adjustment::Promoted(to)) => format!("{own}, as {}", to.name()),
            Some(Adjustment::FirstMember) => format!("{own}, as its first member"),
            Some(_) => format!("{own}, as a pointer"),
            None => own.into_owned(),
        }
    }

    fn places(&self, pointer_returned_in: Option<&str>) -> String {
        let Passing { places, by_reference, also_in, .. } = self.passing;
        let is_whole =
            *by_reference || matches!(&places[..], [only] if only.bytes == (0..self.parameter.ty.size));
        let named = places.iter().map(|place| {
            let bytes = if is_whole {
                String::new()
            } else {
                format!(" [{}..{}]", place.bytes.start, place.bytes.end)
            };
            match place.slot {
                Slot::Register(name) => format!("{name}{bytes}"),
                Slot::Stack { offset, .. } => format!("stack+{offset}{bytes}"),
            }
        });
        let all = named.collect::<Vec<_>>().join(", ");
        match (by_reference, also_in, pointer_returned_in) {
            _ if places.is_empty() => "nowhere".to_owned(),
            (true, _, Some(again)) => format!("at the address in {all}, which comes back in {again}"),
            (true, ..) => format!("at the address in {all}"),
            (_, Some(again), _) => format!("{all}, and {again} too"),
            _ => all,
        }
    }
}

fn summary(call: &Call) -> Vec<String> {
    let Call { stack_size: size, stack_align: align, callee_pops: pops, .. } = *call;
    let popper = match pops {
        0 => "the caller pops them".to_owned(),
        _ if pops == size => "the callee pops them".to_owned(),
        _ => format!("the callee pops the {pops} of the hidden pointer, and the caller the rest"),
    };
    let mut lines = vec![match size {
        0 => "Nothing is on the stack.".to_owned(),
        _ => format!("{size} {} on the stack; {popper}.", if size == 1 { "byte is" } else { "bytes are" }),
    }];
    if let padding @ 1.. = size.next_multiple_of(align.into()) - size {
        lines.push(format!(
            "The stack pointer is a multiple of {align} at the call, which takes {padding} more."
        ));
    }
    lines.extend(
        call.vector_count.map(|count| {
            format!("The caller sets al to {count}, the number of vector registers that it uses.")
        }),
    );
    lines.extend(call.notes.iter().cloned());
    lines
}

/// With `explain`, each row is followed by the rules that decided it.
pub fn write_text(placed: &Placed, explain: bool, color: bool, out: &mut dyn Write) -> io::Result<()> {
    let (Placed { target, prototype, call }, values) = (placed, values(placed));
    let mut canvas = Canvas::new(color);
    canvas.styled(TITLE, |canvas| canvas.put(&printable(&title(prototype))));
    canvas.location(prototype.location.as_ref());
    canvas.put(&format!("\n{}, on {target}\n\n", call.convention.name()));

    let row = |(index, value): (usize, &Value)| {
        let again = call.pointer_returned_in.filter(|_| index == call.arguments.len());
        [value.label.clone(), value.type_name(), value.parameter.ty.size.to_string(), value.places(again)]
    };
    let heading = ["name", "type", "size", "where"].map(str::to_owned);
    let rows: Vec<_> = [heading].into_iter().chain(values.iter().enumerate().map(row)).collect();
    let widths = [0, 1, 2].map(|column| rows.iter().map(|row| width(&row[column])).max().unwrap_or(0));
    for (index, row) in rows.iter().enumerate().filter(|_| !values.is_empty()) {
        canvas
            .put("  ")
            .styled(if index == 0 { FAINT } else { PLAIN }, |canvas| canvas.columns(row, &widths))
            .put("\n");
        let reasons = index.checked_sub(1).filter(|_| explain).map(|index| &values[index].passing.reasons);
        for reason in reasons.into_iter().flatten() {
            canvas.put("      ").styled(FAINT, |canvas| canvas.put(reason)).put("\n");
        }
    }
    canvas.put(if values.is_empty() { "" } else { "\n" });
    stack::draw(call, &values, &mut canvas);
    summary(call).iter().for_each(|line| _ = canvas.put(line).put("\n"));
    out.write_all(canvas.text.as_bytes())
}
