fn main() {
    vkprintf::cli::main()
}
