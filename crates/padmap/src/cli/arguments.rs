//! The command line's grammar.

use std::path::PathBuf;

use super::Setting;
use clap::{Args, Parser, Subcommand, ValueEnum};
use padmap::{Address, Config, Input, Options, Target};

const EXAMPLES: &str = "\
Examples:
  padmap packet.h                              the records of a header, on this machine
  padmap packet.h -t avr-none --map --explain  on a microcontroller, with a picture and the reasons
  padmap compare packet.h -t arm-none-eabi -t x86_64-linux-gnu
  padmap a.c --type 'cfg_*' -- -Iinc -DNDEBUG  some records, with a compiler's flags
  padmap check .                               waste and hazards in a project
  padmap optimize . --write                    the smallest orders, where they are safe
  padmap diff layouts.json .                   what has changed since `padmap . --format json`
  padmap vmlinux --type task_struct            what the compiler did, from debug info
  padmap globals firmware.elf                  where the linker put each variable
  padmap addr app.exe --va 0x424D8C            the RVA, file offset and variable of an address
  padmap decode packet.h --type packet --data capture.bin --format csv
  padmap call api.h --function send            where each argument is passed
  padmap access --size 4 --offset 2 -t mips-linux-gnu
  padmap eval 'sizeof(long double)' -t i686-pc-windows-gnu

Exit status: 0 all is well; 1 a difference; 2 an error, or a record that the input does not settle.";

/// Where every byte of a C or C++ type lies, for any compiler and CPU, without that compiler.
#[derive(Parser)]
#[command(version, args_conflicts_with_subcommands = true, subcommand_negates_reqs = true, arg_required_else_help = true, after_help = EXAMPLES)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Option<Command>,
    #[command(flatten)]
    pub show: Show,
}

#[derive(Subcommand)]
pub enum Command {
    /// Show where every byte of each record lies (the default)
    #[command(
        after_help = "Examples:\n  padmap show packet.h -t avr-none --map --explain\n  padmap show vmlinux --type task_struct --expand=2"
    )]
    Show(Show),
    /// Say whether layouts are the same on several targets, and if not, why
    #[command(
        after_help = "Examples:\n  padmap compare packet.h -t arm-none-eabi -t x86_64-linux-gnu\n  padmap compare packet.h -t all"
    )]
    Compare(Compare),
    /// Say whether a layout has changed between two versions, and why
    #[command(
        after_help = "Examples:\n  padmap diff layouts.json . --allow append\n  padmap diff api.h libapi.so --ffi"
    )]
    Diff(Diff),
    /// Find the smallest order of each struct's members, and rewrite the source where that is safe
    #[command(
        after_help = "Examples:\n  padmap optimize . > smaller.patch\n  padmap optimize . --type job --pin state --write"
    )]
    Optimize(Optimize),
    /// Look for waste and hazards
    #[command(
        after_help = "Examples:\n  padmap check . --budget packet=64\n  padmap check . --baseline known.json --format sarif"
    )]
    Check(Check),
    /// Write static assertions that pin the layouts
    #[command(
        after_help = "Example:\n  padmap asserts packet.h -t arm-none-eabi -t x86_64-linux-gnu > packet_layout.h"
    )]
    Asserts(Asserts),
    /// Evaluate a C constant expression on a target
    #[command(
        after_help = "Examples:\n  padmap eval 'sizeof(long)' -t x86_64-pc-windows-msvc\n  padmap eval 'offsetof(struct packet, length)' packet.h"
    )]
    Eval(Eval),
    /// List a binary's variables, the gaps between them and the cache lines that they share
    #[command(after_help = "Example:\n  padmap globals firmware.elf --format csv")]
    Globals(Globals),
    /// Convert between virtual address, RVA and file offset; with none, list the sections
    #[command(after_help = "Examples:\n  padmap addr app.exe --va 0x424D8C\n  padmap addr firmware.elf")]
    Addr(Addr),
    /// Read bytes as values of a type
    Decode(super::decode::Decode),
    /// Say which register or stack slot holds each argument of a function
    Call(super::call::Call),
    /// Say what a load costs on a CPU or a GPU
    Access(super::access::Access),
    /// List the known targets and their sizes
    #[command(after_help = "Example:\n  padmap targets -t avr-none --format json")]
    Targets(Targets),
    /// Print a script that completes padmap's commands and options in a shell
    #[command(
        after_help = "Example:\n  padmap completions bash > ~/.local/share/bash-completion/completions/padmap"
    )]
    Completions { shell: clap_complete::Shell },
    /// Print the manual page, or that of one command
    #[command(after_help = "Example:\n  padmap man show | man -l -")]
    Man { command: Option<String> },
}

#[derive(Args)]
pub struct Show {
    /// Source files, binaries, projects' folders, compile_commands.json, saved JSON, or - for standard input
    #[arg(required = true, value_name = "INPUT")]
    pub inputs: Vec<PathBuf>,
    #[command(flatten)]
    pub shared: Shared,
    /// Say why each member lies where it does
    #[arg(long)]
    pub explain: bool,
    /// Draw each record, one row a machine word
    #[arg(long)]
    pub map: bool,
    /// The language of the explanations
    #[arg(long, default_value = "en")]
    pub lang: Lang,
    /// Open members that are records, to any depth or to DEPTH
    #[arg(short, long, visible_alias = "nested", value_name = "DEPTH", num_args = 0..=1, require_equals = true)]
    #[arg(default_missing_value = "64", value_parser = clap::value_parser!(u32).range(..=64))]
    pub expand: Option<u32>,
    /// Put the largest or the most padded records first
    #[arg(long, value_name = "BY")]
    pub sort: Option<Sort>,
    /// Only say which member of the --type is at this byte
    #[arg(long, value_name = "N", value_parser = number, requires = "types", conflicts_with_all = ["explain", "map"])]
    pub offset: Option<u64>,
}

#[derive(Args)]
pub struct Compare {
    /// Source files, binaries, projects' folders, compile_commands.json, saved JSON, or - for standard input
    #[arg(required = true, value_name = "INPUT")]
    pub inputs: Vec<PathBuf>,
    #[command(flatten)]
    pub shared: Shared,
    /// Count byte order alone as a difference
    #[arg(long)]
    pub byte_order: bool,
    /// Also show what is the same
    #[arg(long)]
    pub full: bool,
}

#[derive(Args)]
pub struct Asserts {
    /// Source files, binaries, projects' folders, compile_commands.json, saved JSON, or - for standard input
    #[arg(required = true, value_name = "INPUT")]
    pub inputs: Vec<PathBuf>,
    #[command(flatten)]
    pub shared: Shared,
}

#[derive(Args)]
pub struct Diff {
    /// Source, a binary, a project or saved JSON
    pub old: PathBuf,
    /// Likewise
    pub new: PathBuf,
    #[command(flatten)]
    pub shared: Shared,
    /// Let members be added at the end of a record
    #[arg(long, value_name = "CHANGE", value_parser = ["append"])]
    pub allow: Option<String>,
    /// Hold a C header against a Rust or Go binary, by sizes and offsets alone
    #[arg(long)]
    pub ffi: bool,
}

#[derive(Args)]
pub struct Optimize {
    /// Source files, binaries, projects' folders, compile_commands.json, saved JSON, or - for standard input
    #[arg(required = true, value_name = "INPUT")]
    pub inputs: Vec<PathBuf>,
    #[command(flatten)]
    pub shared: Shared,
    /// Change the files, instead of printing a patch
    #[arg(long)]
    pub write: bool,
    /// Keep this member where it is; may repeat
    #[arg(long, value_name = "[RECORD.]MEMBER", value_delimiter = ',')]
    pub pin: Vec<String>,
}

#[derive(Args)]
pub struct Check {
    /// Source files, binaries, projects' folders, compile_commands.json, saved JSON, or - for standard input
    #[arg(required = true, value_name = "INPUT")]
    pub inputs: Vec<PathBuf>,
    #[command(flatten)]
    pub shared: Shared,
    /// Also look for padding-leak, cache-line-straddle or false-sharing
    #[arg(long, value_name = "NAME", value_delimiter = ',', value_parser = padmap::rule_named)]
    pub enable: Vec<padmap::Check>,
    /// Do not look for this
    #[arg(long, value_name = "NAME", value_delimiter = ',', value_parser = padmap::rule_named)]
    pub disable: Vec<padmap::Check>,
    /// A record whose bytes are sent or compared, so that any padding in it is a finding; may repeat
    #[arg(long, value_name = "RECORD")]
    pub exposed: Vec<String>,
    /// A record's greatest size; may repeat
    #[arg(long, value_name = "RECORD=BYTES", value_parser = budget)]
    pub budget: Vec<(String, u64)>,
    /// Report only what this JSON of an earlier check lacks
    #[arg(long, value_name = "FILE")]
    pub baseline: Option<PathBuf>,
}

#[derive(Args)]
pub struct Eval {
    /// Such as 'sizeof(struct packet) / 4'
    #[arg(value_name = "EXPR", allow_hyphen_values = true)]
    pub expression: String,
    /// A C source file whose declarations and macros the expression may use
    pub input: Option<PathBuf>,
    #[command(flatten)]
    pub shared: Shared,
}

#[derive(Args)]
pub struct Globals {
    #[command(flatten)]
    pub binary: Binary,
}

#[derive(Args)]
pub struct Addr {
    #[command(flatten)]
    pub binary: Binary,
    /// A virtual address: 4345228, 0x424D8C or 424D8Ch
    #[arg(long, value_name = "N", value_parser = number, group = "address")]
    va: Option<u64>,
    /// An address counted from the image's base
    #[arg(long, value_name = "N", value_parser = number, group = "address")]
    rva: Option<u64>,
    /// An offset in the file
    #[arg(long, value_name = "N", value_parser = number, group = "address")]
    offset: Option<u64>,
    /// Where the image was loaded, if not where its headers say
    #[arg(long, value_name = "N", value_parser = number)]
    pub base: Option<u64>,
}

#[derive(Args)]
pub struct Binary {
    /// An ELF, PE or Mach-O file
    #[arg(value_name = "BINARY")]
    pub path: PathBuf,
    /// Which part of a fat Mach-O file to read
    #[arg(short, long, value_name = "TRIPLE")]
    target: Option<Target>,
    #[arg(long, default_value = "text")]
    pub format: Format,
    #[command(flatten)]
    debug_info: DebugInfo,
}

#[derive(Args)]
struct DebugInfo {
    /// Also look in DIR for a binary's debug files, .dwo files or PDB; may repeat
    #[arg(long, value_name = "DIR")]
    debug_dir: Vec<PathBuf>,
    /// Read a binary's BTF, even if it has DWARF
    #[arg(long)]
    btf: bool,
    /// The kernel, or its BTF, that a module's BTF builds on [default: a vmlinux beside it]
    #[arg(long, value_name = "FILE")]
    btf_base: Option<PathBuf>,
}

#[derive(Args)]
pub struct Targets {
    /// Only this target; may repeat
    #[arg(short, long, value_name = "TRIPLE[:CC]")]
    pub target: Vec<Target>,
    #[arg(long, default_value = "text")]
    pub format: Format,
}

#[derive(Args)]
pub struct Shared {
    /// An LLVM, Rust or GNU triple, and perhaps gcc, clang or msvc with a version; may repeat, or be `all` [default: this machine]
    #[arg(short, long, value_name = "TRIPLE[:CC]", value_parser = targets_named)]
    target: Vec<Vec<Target>>,
    /// Look for headers in DIR
    #[arg(short = 'I', value_name = "DIR")]
    include: Vec<String>,
    /// Define a macro
    #[arg(short = 'D', value_name = "NAME[=VALUE]")]
    define: Vec<String>,
    /// Undefine a macro
    #[arg(short = 'U', value_name = "NAME")]
    undefine: Vec<String>,
    /// Read the input as c, c++, objective-c or cuda, whatever its name
    #[arg(short = 'x', value_name = "LANGUAGE")]
    language: Option<String>,
    /// Only this record: a tag, a typedef name or a glob; may repeat; also looks in system headers
    #[arg(long = "type", value_name = "NAME")]
    types: Vec<String>,
    /// Also list the records of system headers
    #[arg(long)]
    all: bool,
    #[arg(long, default_value = "text")]
    pub format: Format,
    /// Have this compiler build each source, and read its debug info; for C++ that is beyond padmap
    #[arg(long, value_name = "CMD", value_parser = |command: &str| shlex::split(command).filter(|words| !words.is_empty()).map(Words).ok_or("this is no command"))]
    compiler: Option<Words>,
    /// The project's settings [default: the nearest padmap.toml above the first input]
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// A compiler's flags: -isystem, -include, --sysroot, -std=, -m32, -fshort-enums, /Zp4...
    #[arg(last = true, value_name = "FLAGS")]
    flags: Vec<String>,
    #[command(flatten)]
    debug_info: DebugInfo,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Format {
    Text,
    Json,
    /// JSON Lines, for decode
    #[value(alias = "ndjson", alias = "json-lines")]
    Jsonl,
    Html,
    Svg,
    Csv,
    Markdown,
    Sarif,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Lang {
    En,
    /// Simplified Chinese
    #[value(alias = "zh-CN", alias = "zh_CN", alias = "zh-Hans")]
    Zh,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Sort {
    Size,
    Waste,
}

fn targets_named(name: &str) -> Result<Vec<Target>, padmap::TargetError> {
    if name == "all" { Ok(Target::all().collect()) } else { Ok(vec![name.parse()?]) }
}

/// Decimal, `0x1F` or `1Fh`. Debuggers group the digits with `_` or a backtick.
pub fn number(text: &str) -> Result<u64, String> {
    let plain = text.trim().replace(['_', '`'], "").to_ascii_lowercase();
    let (digits, radix) =
        plain.strip_prefix("0x").or(plain.strip_suffix('h')).map_or((&*plain, 10), |digits| (digits, 16));
    u64::from_str_radix(digits, radix).map_err(|error| match u64::from_str_radix(digits, 16) {
        Ok(_) if radix == 10 => format!("if it is hexadecimal, write 0x{}", text.trim()),
        _ => format!("{error}; write a number as 31, 0x1F or 1Fh"),
    })
}

fn budget(text: &str) -> Result<(String, u64), String> {
    let (record, bytes) = text.rsplit_once('=').ok_or("write it as RECORD=BYTES")?;
    Ok((record.to_owned(), number(bytes)?))
}

impl From<DebugInfo> for padmap::DebugInfo {
    fn from(given: DebugInfo) -> Self {
        Self { folders: given.debug_dir, prefers_btf: given.btf, btf_base: given.btf_base }
    }
}

impl Addr {
    pub fn address(&self) -> Option<Address> {
        self.va.map(Address::Virtual).or(self.rva.map(Address::Relative)).or(self.offset.map(Address::Offset))
    }
}

impl Binary {
    pub fn into_parts(self) -> (Input, Options) {
        (
            input(self.path),
            Options { target: self.target, debug_info: self.debug_info.into(), ..Options::default() },
        )
    }
}

#[derive(Clone)]
struct Words(Vec<String>);

impl Shared {
    /// Each once, in the order given.
    pub fn targets(&self) -> Vec<Target> {
        let all = self.target.concat();
        all.iter()
            .enumerate()
            .filter(|(index, target)| !all[..*index].contains(target))
            .map(|(_, &target)| target)
            .collect()
    }

    /// The options with what `padmap.toml` adds. Its targets are for source, since a binary has its own.
    pub fn setting(self, inputs: &[PathBuf], matches: &clap::ArgMatches) -> Result<Setting, padmap::Error> {
        let first = inputs.first().filter(|path| path.as_os_str() != "-");
        let config = match (&self.config, first) {
            (Some(file), _) => Config::read(file)?,
            (None, Some(first)) => Config::near(first)?,
            (None, None) => Config::default(),
        };
        let (mut targets, given) = (self.targets(), self.target.iter().map(Vec::len).sum());
        if targets.is_empty()
            && !config.targets.is_empty()
            && !first.is_some_and(|first| padmap::has_own_target(first))
        {
            targets = config.targets().unwrap_or_default();
        }
        let (is_grouped, mut options) =
            (self.target.iter().any(|named| named.len() > 1), self.options(matches));
        options.flags.splice(..0, config.anchored_flags());
        Ok(Setting {
            options: Options { target: targets.first().copied(), ..options },
            targets,
            given,
            is_grouped,
            config,
        })
    }

    /// `matches` gives the order of `-D` and `-U`, which a compiler obeys.
    fn options(self, matches: &clap::ArgMatches) -> Options {
        let mut macros = Vec::new();
        for (id, flag, values) in [("define", "-D", self.define), ("undefine", "-U", self.undefine)] {
            macros.extend(
                matches
                    .indices_of(id)
                    .into_iter()
                    .flatten()
                    .zip(values)
                    .map(|(index, value)| (index, flag, value)),
            );
        }
        macros.sort();
        let own = macros.into_iter().map(|(_, flag, value)| (flag, value));
        let own = own
            .chain(self.include.into_iter().map(|path| ("-I", path)))
            .chain(self.language.map(|name| ("-x", name)));
        let flags = own.flat_map(|(flag, value)| [flag.to_owned(), value]).chain(self.flags).collect();
        Options {
            flags,
            types: self.types,
            all: self.all,
            compiler: self.compiler.map(|words| words.0),
            debug_info: self.debug_info.into(),
            ..Options::default()
        }
    }
}

pub fn input(path: PathBuf) -> Input {
    if path.as_os_str() == "-" { Input::Stdin } else { Input::File(path) }
}
