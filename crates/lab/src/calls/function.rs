//! A random prototype, with a callee that stores what it is given and a caller that passes what it finds.

use std::fmt::Write;

use fastrand::Rng;
use padmap::Target;

use super::memory::{TABLE, VALUE_SIZE, VALUES};
use super::types::Types;

/// What compiled code may call without asking, and the macros that the functions use.
const SUPPORT: &str = r#"
#ifdef __cplusplus
extern "C" {
#endif
#ifdef _MSC_VER
int _fltused;
#endif
#define COPY(name) __attribute__((cdecl)) void *name(void *to, const void *from, __SIZE_TYPE__ size) { \
    while (size--) ((volatile char *)to)[size] = ((const char *)from)[size]; return to; }
COPY(memcpy) COPY(memmove) COPY(__aeabi_memcpy) COPY(__aeabi_memcpy4) COPY(__aeabi_memcpy8)
COPY(__aeabi_memmove) COPY(__aeabi_memmove4) COPY(__aeabi_memmove8)
void __attribute__((cdecl)) entry(void);
#ifdef __cplusplus
}
#endif
#define KEEP(address, value) __builtin_memcpy((void *)address, (void *)&value, sizeof value)
#define PROMOTED(T) __typeof__(_Generic(*(T *)0, _Bool: 0, char: 0, unsigned char: 0, short: 0, float: 0.0, default: *(T *)0))
"#;

struct Argument {
    /// With `@` for its name. For `...`, its type before any promotion.
    declared: String,
    passed: String,
}

pub struct Function {
    name: String,
    definitions: String,
    attribute: &'static str,
    is_member: bool,
    result: String,
    named: Vec<Argument>,
    /// `None` unless it is variadic.
    unnamed: Option<Vec<Argument>>,
}

fn attributes(target: Target) -> &'static [&'static str] {
    match target.platform.family() {
        "i686" => &["", "", "cdecl", "stdcall", "fastcall", "fastcall"],
        "x86_64" => &["", "", "", "", "", "", "ms_abi", "sysv_abi"],
        "arm" => &["", "", "", "", "", "", "", "pcs(\"aapcs\")"],
        _ => &[""],
    }
}

fn named_argument(types: &mut Types, floats: u32) -> Argument {
    let (declared, passed) = match types.random.u32(..40) {
        0 => ("char @[100]", "char *"),
        1 => ("int @(void)", "__typeof__(int (*)(void))"),
        _ => {
            let ty = types.any(floats);
            return Argument { declared: format!("{ty} @"), passed: ty };
        }
    };
    Argument { declared: declared.to_owned(), passed: passed.to_owned() }
}

fn unnamed_argument(types: &mut Types, floats: u32) -> Argument {
    let declared =
        if types.one_in(3) { types.pick(&["char", "short", "float"]).to_owned() } else { types.any(floats) };
    let passed = format!("PROMOTED({declared})");
    Argument { declared, passed }
}

impl std::fmt::Display for Function {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        writeln!(f, "{}// {}", self.declaration(), self.varargs())
    }
}

impl Function {
    pub fn random(target: Target, is_cpp: bool, random: &mut Rng, number: usize) -> Self {
        let (name, is_wild, floats) = (format!("f{number}"), random.bool(), [1, 1, 3, 6][random.usize(..4)]);
        let types =
            &mut Types { random, target, is_cpp, is_wild, prefix: format!("T{number}"), text: String::new() };
        let attribute = types.pick(attributes(target));
        let is_variadic = !is_cpp && types.one_in(5) && !attribute.ends_with("_abi");
        let count = if types.one_in(3) { types.random.usize(8..=13) } else { types.random.usize(1..=6) };
        let fixed = if is_variadic { types.random.usize(1..=count) } else { count };
        let result = if types.one_in(8) { "void".to_owned() } else { types.any(floats) };
        let mut named: Vec<_> = (1..fixed).map(|_| named_argument(types, floats)).collect();
        // The last shows what the others have used up, and `va_start` needs a plain one.
        let last = types.pick(&["int", "int", "double"]);
        named.push(Argument { declared: format!("{last} @"), passed: last.to_owned() });
        let unnamed =
            is_variadic.then(|| (fixed..count + 1).map(|_| unnamed_argument(types, floats)).collect());
        let is_member = is_cpp && types.one_in(3);
        Self {
            name,
            definitions: std::mem::take(&mut types.text),
            attribute,
            is_member,
            result,
            named,
            unnamed,
        }
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn varargs(&self) -> String {
        self.unnamed.iter().flatten().map(|argument| &*argument.declared).collect::<Vec<_>>().join(", ")
    }

    /// Whether it has a bit-field with no name, of which debug info has no trace.
    pub fn has_unnamed_bit_field(&self) -> bool {
        ["char :", "short :", "int :", "long :"].iter().any(|start| self.definitions.contains(start))
    }

    fn path(&self) -> String {
        if self.is_member { format!("{0}_class::{0}", self.name) } else { self.name.clone() }
    }

    fn head(&self, name: &str) -> String {
        let named =
            self.named.iter().enumerate().map(|(index, it)| it.declared.replace('@', &format!("a{index}")));
        let all: Vec<_> = named.chain(self.unnamed.as_ref().map(|_| "...".to_owned())).collect();
        format!("__attribute__(({})) {} {name}({})", self.attribute, self.result, all.join(", "))
    }

    /// All that padmap is given.
    pub fn declaration(&self) -> String {
        let (head, name) = (self.head(&self.name), &self.name);
        self.definitions.clone()
            + &if self.is_member { format!("struct {name}_class {{ {head}; }};\n") } else { head + ";\n" }
    }

    fn definitions(&self) -> String {
        let (name, path, result) = (&self.name, self.path(), &self.result);
        let address = |index: usize| VALUES + VALUE_SIZE * (1 + usize::from(self.is_member) + index);
        let mut text = format!("{}{} {{\n", self.declaration(), self.head(&path));
        if self.is_member {
            let _ = writeln!(text, "*(void **){} = this;", VALUES + VALUE_SIZE);
        }
        let all = || self.named.iter().chain(self.unnamed.iter().flatten()).enumerate();
        for (index, Argument { passed, .. }) in all() {
            if index == self.named.len() {
                let _ = writeln!(text, "__builtin_va_list list; __builtin_va_start(list, a{});", index - 1);
            }
            if index >= self.named.len() {
                let _ = write!(text, "{passed} a{index} = __builtin_va_arg(list, {passed}); ");
            }
            let _ = writeln!(text, "KEEP({}, a{index});", address(index));
        }
        let arguments: Vec<_> =
            all().map(|(index, it)| format!("*({} *){}", it.passed, address(index))).collect();
        let callee = match self.is_member {
            true => format!("((*({name}_class **){})->*callee)", VALUES + VALUE_SIZE),
            false => "callee".to_owned(),
        };
        let call = format!("{callee}({})", arguments.join(", "));
        let (returns, calls) = match &**result {
            "void" => (String::new(), format!("{call};")),
            _ => (
                format!("return *({result} *){VALUES};"),
                format!("{result} result = {call}; KEEP({VALUES}, result);"),
            ),
        };
        let stand_in = TABLE + 8;
        text + &format!(
            "{returns} }}\nvoid {name}_caller(void) {{ __typeof__(&{path}) callee = &{path}; \
             __builtin_memcpy(&callee, (void *){stand_in}, sizeof(void *)); {calls} }}\n"
        )
    }

    /// A unit whose `entry` puts each function and its caller in the table.
    pub fn program<'f>(functions: impl Iterator<Item = &'f Self>) -> String {
        let mut text = SUPPORT.to_owned();
        let mut entry = String::new();
        for (index, function) in functions.enumerate() {
            let (place, path) = (TABLE + 16 + 16 * index, function.path());
            text += &function.definitions();
            let _ = writeln!(
                entry,
                "{{ __typeof__(&{path}) it = &{path}; __builtin_memcpy((void *){place}, &it, sizeof(void *)); }} \
                 *(void **){} = (void *){}_caller;",
                place + 8,
                function.name
            );
        }
        format!("{text}void __attribute__((cdecl)) entry(void) {{\n{entry}}}\n")
    }
}
