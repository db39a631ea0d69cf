//! What loads cost.

mod cpu;
mod gpu;

pub use self::cpu::{CpuRecord, write_load_json, write_load_text, write_record_json, write_record_text};
pub use self::gpu::{GpuLoad, write_gpu_json, write_gpu_text};

/// A share that is not quite none or all never shows as that.
fn percent(share: f64) -> String {
    match share * 100.0 {
        tiny if tiny > 0.0 && tiny < 0.1 => "<0.1%".to_owned(),
        whole if whole.fract() == 0.0 => format!("{whole}%"),
        other => format!("{:.1}%", other.min(99.9)),
    }
}
