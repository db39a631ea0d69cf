fn main() {
    // The triple that padmap is built for is its default target.
    println!("cargo::rustc-env=PADMAP_HOST={}", std::env::var("TARGET").expect("Cargo sets TARGET"));
    println!("cargo::rerun-if-changed=build.rs");
}
