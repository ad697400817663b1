fn main() {
    // The suite is embedded, and the macro that does it cannot tell cargo about new files.
    println!("cargo::rerun-if-changed=shaders/suite");
}
