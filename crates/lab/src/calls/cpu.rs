//! For each CPU, the assembly that calls a function with chosen registers, and that stands in for a callee.

use std::fmt::Write;

use super::memory::*;

pub struct Cpu {
    /// qemu's name for it.
    pub name: &'static str,
    /// How Clang builds the runner.
    pub flags: &'static str,
    pub word: usize,
    /// Each takes 8 bytes of a frame.
    general: &'static [&'static str],
    /// The prefixes of the names of its eight vector registers, each with the bytes from one to the next in a frame.
    vectors: &'static [(&'static str, usize)],
    /// The numbers of `read`, `write`, `mmap` and `exit`.
    pub system_calls: [u32; 4],
    pub assembly: fn(&Self) -> String,
}

const RISC_V: Cpu = Cpu {
    name: "riscv64",
    flags: "--target=riscv64-linux-gnu -march=rv64gc",
    word: 8,
    general: &["a0", "a1", "a2", "a3", "a4", "a5", "a6", "a7"],
    vectors: &[("fa", 32)],
    system_calls: [63, 64, 222, 93],
    assembly: risc_v,
};

pub const CPUS: [Cpu; 6] = [
    Cpu {
        name: "x86_64",
        flags: "--target=x86_64-linux-gnu",
        word: 8,
        general: &["rax", "rdx", "rcx", "rdi", "rsi", "r8", "r9"],
        vectors: &[("xmm", 32), ("ymm", 32)],
        system_calls: [0, 1, 9, 60],
        assembly: x86,
    },
    Cpu {
        name: "i386",
        flags: "--target=i686-linux-gnu",
        word: 4,
        general: &["eax", "edx", "ecx"],
        vectors: &[("xmm", 32)],
        system_calls: [3, 4, 192, 1],
        assembly: x86,
    },
    Cpu {
        name: "arm",
        flags: "--target=armv7a-linux-gnueabihf",
        word: 4,
        general: &["r0", "r1", "r2", "r3"],
        vectors: &[("s", 4), ("d", 8), ("q", 16)],
        system_calls: [3, 4, 192, 1],
        assembly: arm,
    },
    Cpu {
        name: "aarch64",
        flags: "--target=aarch64-linux-gnu",
        word: 8,
        general: &["x0", "x1", "x2", "x3", "x4", "x5", "x6", "x7", "x8"],
        vectors: &[("v", 32)],
        system_calls: [63, 64, 222, 93],
        assembly: aarch64,
    },
    RISC_V,
    Cpu { name: "riscv32", flags: "--target=riscv32-linux-gnu -march=rv32gc", word: 4, ..RISC_V },
];

impl Cpu {
    pub fn of(target: padmap::Target) -> Option<&'static Self> {
        let name = target.platform.family().replace("i686", "i386");
        CPUS.iter().find(|cpu| cpu.name == name)
    }

    /// Where a frame has this register.
    pub fn offset_of(&self, register: &str) -> Option<usize> {
        let numbered = |prefix: &str| register.strip_prefix(prefix)?.parse::<usize>().ok();
        (self.general.iter().position(|&name| name == register).map(|index| 8 * index))
            .or_else(|| numbered("st").map(|number| X87 + 16 * number))
            .or_else(|| {
                self.vectors.iter().find_map(|&(prefix, step)| Some(VECTORS + step * numbered(prefix)?))
            })
    }

    /// The register that has this byte of a frame, for a message.
    pub fn describe(&self, offset: usize) -> String {
        let (prefix, step) = self.vectors[0];
        match offset {
            ..VECTORS => format!("{}+{}", self.general.get(offset / 8).unwrap_or(&"?"), offset % 8),
            VECTORS..X87 => format!("{prefix}{}+{}", (offset - VECTORS) / step, (offset - VECTORS) % step),
            _ => format!("st{}", (offset - X87) / 16),
        }
    }

    /// Whether this byte of a frame is in the upper half of a RISC-V floating-point register. That must be all ones
    /// for a `float` to survive a move, so it can carry no number.
    pub fn is_nan_box(&self, offset: usize) -> bool {
        self.vectors[0].0 == "fa" && (VECTORS..X87).contains(&offset) && offset % 8 >= 4
    }

    pub fn general_offsets(&self) -> impl Iterator<Item = usize> + use<> {
        (0..8 * self.general.len()).step_by(8)
    }

    /// One instruction for each of the first `count` general registers, and one for each of the first `vectors`.
    /// In the templates `@` is a register's name or number, and `$$` its offset from `base`.
    fn each(&self, base: usize, (general, count): (&str, usize), (vector, vectors): (&str, usize)) -> String {
        let general = self
            .general
            .iter()
            .take(count)
            .zip(0..)
            .map(|(name, index)| (general, name.to_string(), 8 * index));
        let step = if self.name == "arm" { 8 } else { 32 };
        let vector = (0..vectors).map(|index| (vector, index.to_string(), VECTORS + step * index));
        general.chain(vector).fold(String::new(), |mut text, (template, name, offset)| {
            let _ = writeln!(
                text,
                "{}",
                template.replace('@', &name).replace("$$", &(base + offset).to_string())
            );
            text
        })
    }
}

fn x86(cpu: &Cpu) -> String {
    let loads =
        |general, vectors| cpu.each(BEFORE, ("mov @, [$$]", general), ("vmovups ymm@, [$$]", vectors));
    let stores = cpu.each(AFTER, ("mov [$$], @", 9), ("vmovups [$$], ymm@", 8));
    let (r, word, function, system_call) = match cpu.word {
        8 => (
            "r",
            "qword",
            "mov rax, rdi",
            "mov rax, rdi; mov rdi, rsi; mov rsi, rdx; mov rdx, rcx; mov r10, 50; mov r8, -1; xor r9, r9; syscall; ret",
        ),
        _ => (
            "e",
            "dword",
            "mov eax, [esp + 4]",
            "push ebx; push esi; push edi; push ebp; mov eax, [esp + 20]; mov ebx, [esp + 24]; mov ecx, [esp + 28]; mov edx, [esp + 32]; mov esi, 50; mov edi, -1; xor ebp, ebp; int 0x80; pop ebp; pop edi; pop esi; pop ebx; ret",
        ),
    };
    // The callee of a variadic function saves its vector registers only if `al` is not zero.
    let vector_count = if cpu.word == 8 { "mov al, 8" } else { "" };
    let (size, callee, first, second) = (cpu.word, SAVED + 8, BEFORE + X87, BEFORE + X87 + 16);
    format!(
        ".intel_syntax noprefix
        system_call: {system_call}
        enter_with_frame: {function}; mov [{callee}], {r}ax; mov [{SAVED}], {r}sp; mov {r}sp, {STACK}; fninit
        {} {vector_count}; call {word} ptr [{callee}]
        mov [{RETURNED}], {r}sp; mov [{RETURNED} + 8], {r}ax; mov {r}sp, [{SAVED}]; ret
        .p2align 4
        stand_in: {stores} lea {r}ax, [{r}sp + {size}]; mov [{STACK_POINTER}], {r}ax; xor ecx, ecx
        2: mov edx, [{r}ax + {r}cx]; mov [{r}cx + {SNAPSHOT}], edx; add ecx, 4; cmp ecx, {SNAPSHOT_SIZE}; jne 2b
        mov word ptr [{callee}], 0xF7F; fldcw [{callee}]; fld tbyte ptr [{second}]; fld tbyte ptr [{first}]
        {} pop {r}cx; add {r}sp, [{POPS}]; jmp {r}cx",
        loads(9, 8),
        loads(2, 4),
    )
}

fn arm(cpu: &Cpu) -> String {
    let loads = cpu.each(0, ("ldr @, [ip, #$$]", 4), ("vldr d@, [ip, #$$]", 8));
    let stores = cpu.each(0, ("str @, [ip, #$$]", 4), ("vstr d@, [ip, #$$]", 8));
    format!(
        ".arm
        .type stand_in, %function; .type system_call, %function; .type enter_with_frame, %function
        system_call: push {{r4-r7}}; mov r7, r0; mov r0, r1; mov r1, r2; mov r2, r3; mov r3, #50; mvn r4, #0; mov r5, #0
        svc 0; pop {{r4-r7}}; bx lr
        enter_with_frame: push {{r4, lr}}; mov r4, sp; mov lr, r0; ldr sp, ={STACK}; ldr ip, ={BEFORE}; {loads} blx lr
        mov sp, r4; pop {{r4, pc}}
        stand_in: ldr ip, ={AFTER}; {stores} ldr ip, ={STACK_POINTER}; str sp, [ip]; ldr ip, ={SNAPSHOT}; mov r0, #0
        2: ldr r1, [sp, r0]; str r1, [ip, r0]; add r0, #4; cmp r0, #{SNAPSHOT_SIZE}; bne 2b
        ldr ip, ={BEFORE}; {loads} bx lr
        .ltorg"
    )
}

fn aarch64(cpu: &Cpu) -> String {
    let loads = cpu.each(0, ("ldr @, [x9, #$$]", 9), ("ldr q@, [x9, #$$]", 8));
    let stores = cpu.each(0, ("str @, [x9, #$$]", 9), ("str q@, [x9, #$$]", 8));
    format!(
        "system_call: mov x8, x0; mov x0, x1; mov x1, x2; mov x2, x3; mov x3, #50; mov x4, #-1; mov x5, #0; svc 0; ret
        enter_with_frame: stp x19, x30, [sp, #-16]!; mov x19, sp; mov x10, x0; ldr x9, ={STACK}; mov sp, x9
        ldr x9, ={BEFORE}; {loads} blr x10; mov sp, x19; ldp x19, x30, [sp], #16; ret
        stand_in: ldr x9, ={AFTER}; {stores} mov x10, sp; ldr x9, ={STACK_POINTER}; str x10, [x9]
        ldr x9, ={SNAPSHOT}; mov x0, #0
        2: ldr x1, [x10, x0]; str x1, [x9, x0]; add x0, x0, #8; cmp x0, #{SNAPSHOT_SIZE}; b.ne 2b
        ldr x9, ={BEFORE}; {loads} ret
        .ltorg"
    )
}

fn risc_v(cpu: &Cpu) -> String {
    let x = if cpu.word == 8 { 'd' } else { 'w' };
    let loads = cpu.each(0, (&format!("l{x} @, $$(t0)"), 8), ("fld fa@, $$(t0)", 8));
    let stores = cpu.each(0, (&format!("s{x} @, $$(t0)"), 8), ("fsd fa@, $$(t0)", 8));
    format!(
        "system_call: mv a7, a0; mv a0, a1; mv a1, a2; mv a2, a3; li a3, 50; li a4, -1; li a5, 0; ecall; ret
        enter_with_frame: li t0, {SAVED}; s{x} sp, (t0); s{x} ra, 8(t0); mv t1, a0; li sp, {STACK}; li t0, {BEFORE}
        {loads} jalr t1; li t0, {SAVED}; l{x} sp, (t0); l{x} ra, 8(t0); ret
        stand_in: li t0, {AFTER}; {stores} li t0, {STACK_POINTER}; s{x} sp, (t0)
        li t0, {SNAPSHOT}; mv t1, sp; li t2, {SNAPSHOT_SIZE}
        2: lw a0, (t1); sw a0, (t0); addi t0, t0, 4; addi t1, t1, 4; addi t2, t2, -4; bnez t2, 2b
        li t0, {BEFORE}; {loads} ret"
    )
}
