//! A call as data.

use std::io::{self, Write};

use padmap_abi::call::{Adjustment, Origin, Parameter, Passing, Place, Placed, Slot};
use serde_json::{Value, json};

use crate::json::{SCHEMA, write_value};

fn place(place: &Place) -> Value {
    match place.slot {
        Slot::Register(name) => json!({ "register": name }),
        Slot::Stack { offset, size } => json!({ "stack": offset, "size": size }),
    }
}

fn value(parameter: &Parameter, passing: &Passing, explain: bool) -> Value {
    let mut value = json!({
        "name": parameter.name,
        "type": parameter.type_name,
        "size": parameter.ty.size,
        "by_reference": passing.by_reference,
        "places": passing.places.iter().map(place).collect::<Value>(),
        "bytes": passing.places.iter().map(|place| json!([place.bytes.start, place.bytes.end])).collect::<Value>(),
    });
    let passed_as = parameter.adjustment.map(|adjustment| match adjustment {
        Adjustment::Promoted(to) => to.name(),
        Adjustment::FirstMember => "first member",
        _ => "pointer",
    });
    let optional = [
        ("variadic", (parameter.origin == Origin::Variadic).then_some(json!(true))),
        ("passed_as", passed_as.map(Value::from)),
        ("also_in", passing.also_in.map(Value::from)),
        ("reasons", explain.then(|| json!(passing.reasons))),
    ];
    optional.into_iter().filter_map(|(key, it)| Some((key, it?))).for_each(|(key, it)| value[key] = it);
    value
}

/// With `explain`, each argument has its reasons.
pub fn write_json(
    Placed { target, prototype, call }: &Placed,
    explain: bool,
    out: &mut dyn Write,
) -> io::Result<()> {
    let value = |(parameter, passing)| value(parameter, passing, explain);
    let document = json!({
        "schema": SCHEMA,
        "target": target.to_string(),
        "function": prototype.name,
        "location": prototype.location,
        "convention": call.convention.name(),
        "arguments": prototype.parameters.iter().zip(&call.arguments).map(value).collect::<Value>(),
        "result": prototype.result.as_ref().zip(call.result.as_ref()).map(value),
        "pointer_returned_in": call.pointer_returned_in,
        "stack_size": call.stack_size,
        "stack_align": call.stack_align,
        "home_size": call.home_size,
        "callee_pops": call.callee_pops,
        "al": call.vector_count,
        "notes": call.notes,
    });
    write_value(&document, out)
}
