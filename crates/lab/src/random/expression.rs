//! Random integer constant expressions that have no undefined behaviour.

use super::Generator;

const LITERALS: &[&str] = &[
    "0",
    "1",
    "7",
    "100",
    "255",
    "32767",
    "32768",
    "0x8000",
    "65535",
    "0xFFFF",
    "65536",
    "2147483647",
    "2147483648",
    "0x80000000",
    "4294967295",
    "0xFFFFFFFF",
    "0x100000000",
    "0xFFFFFFFFFFFFFFFF",
    "1u",
    "3L",
    "5UL",
    "9LL",
    "11ull",
    "017",
    "0b101",
    "-1",
    "-7L",
    "'a'",
    "'\\377'",
    "'\\n'",
    "L'x'",
    "L'\\xff'",
    "u'x'",
    "U'\\U0001F600'",
    "(int)2.75",
    "(unsigned char)200.5f",
    "(int)0x1.8p3",
    "sizeof(\"a\\0b\" \"c\")",
    "sizeof(L\"ab\")",
    "sizeof(u\"\\U0001F600\")",
    "sizeof(u8\"\\u4e2d\")",
    "sizeof 1.0",
    "sizeof 1.0L",
];
const CASTS: &[&str] = &[
    "_Bool",
    "char",
    "signed char",
    "unsigned char",
    "short",
    "unsigned short",
    "int",
    "unsigned",
    "long",
    "unsigned long",
    "long long",
];

impl Generator {
    pub(super) fn expression(&mut self, depth: u32) -> String {
        if depth == 0 {
            return self.operand();
        }
        let (a, b) = (self.expression(depth - 1), self.rng.u32(0..depth));
        let b = self.expression(b);
        match self.rng.u32(0..14) {
            11 | 13 if self.cpp => format!("sizeof({a})"),
            0 | 1 => format!(
                "({a} {} {b})",
                self.pick(&["&", "|", "^", "<", ">", "<=", ">=", "==", "!=", "&&", "||"])
            ),
            2 | 3 => format!("((unsigned long long){a} {} {b})", self.pick(&["+", "-", "*"])),
            4 => format!("((signed char){a} {} (unsigned char){b})", self.pick(&["+", "-", "*"])),
            5 => format!("({a} {} {})", self.pick(&["/", "%", ">>"]), self.pick(&["3", "7u", "2L", "13ull"])),
            6 => format!("((unsigned){a} << {})", self.rng.u32(0..16)),
            7 => format!("({}){a}", self.pick(CASTS)),
            8 => format!("({}{a})", self.pick(&["~", "!", "+", "-(unsigned long)"])),
            9 => format!("({} ? {a} : {b})", self.operand()),
            10 => format!("sizeof({a} + {b})"),
            11 => format!(
                "_Generic({a} + {b}, int: 1, unsigned: 2, long: 3, unsigned long: 4, long long: 5, default: 6)"
            ),
            12 => format!(
                "__builtin_{}((unsigned char){a} | 64)",
                self.pick(&["clz", "clzl", "ctzll", "popcount", "ffs", "bswap32", "parity"])
            ),
            _ => {
                format!("__builtin_choose_expr(__builtin_types_compatible_p(__typeof__({a}), int), {a}, {b})")
            }
        }
    }

    fn operand(&mut self) -> String {
        match self.rng.u32(0..10) {
            0..2 => format!(
                "{}({})",
                self.pick(&["sizeof", "_Alignof", "__alignof__"]),
                self.any_type(u64::MAX, false).name
            ),
            2 if !self.enumerators.is_empty() => self.pick(&self.enumerators.clone()),
            3 if !self.members.is_empty() => {
                let (record, member) =
                    self.members[self.rng.u32(0..self.members.len() as u32) as usize].clone();
                match self.rng.u32(0..3) {
                    0 => format!("__builtin_offsetof({record}, {member})"),
                    1 => format!("sizeof((({record} *)0)->{member})"),
                    _ => format!("__alignof__((({record} *)0)->{member})"),
                }
            }
            _ => format!("({})", self.pick(LITERALS)),
        }
    }
}
