//! The languages in which layouts are explained.

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Lang {
    #[default]
    English,
    /// Simplified.
    Chinese,
}

/// Formats the first text for English, and the second for Chinese.
macro_rules! say {
    ($lang:expr, $english:literal, $chinese:literal) => {
        match $lang {
            $crate::Lang::English => format!($english),
            $crate::Lang::Chinese => format!($chinese),
        }
    };
}
pub(crate) use say;

pub(crate) use padmap_model::position;

/// A number, or `?` where the input does not settle it.
pub(crate) fn shown(number: Option<impl ToString>) -> String {
    number.map_or_else(|| "?".to_owned(), |number| number.to_string())
}

impl Lang {
    pub(crate) fn bit_order_note(self) -> &'static str {
        self.pick("In each byte the most significant bit is on the left.", "每个字节的最高位在左。")
    }

    #[inline]
    pub(crate) fn pick(self, english: &'static str, chinese: &'static str) -> &'static str {
        match self {
            Self::English => english,
            Self::Chinese => chinese,
        }
    }

    /// Appends `3 bytes`, `5 bits` or `1 byte 2 bits`.
    pub(crate) fn push_amount(self, bits: u64, out: &mut String) {
        let mut push = |number: u64, one, many, chinese| {
            out.push_str(itoa::Buffer::new().format(number));
            out.push_str(self.pick(if number == 1 { one } else { many }, chinese));
        };
        match (bits / 8, bits % 8) {
            (bytes, 0) => push(bytes, " byte", " bytes", " 字节"),
            (0, bits) => push(bits, " bit", " bits", " 位"),
            (bytes, bits) => {
                push(bytes, " byte ", " bytes ", " 字节 ");
                push(bits, " bit", " bits", " 位");
            }
        }
    }

    pub(crate) fn amount(self, bits: u64) -> String {
        let mut text = String::new();
        self.push_amount(bits, &mut text);
        text
    }
}
