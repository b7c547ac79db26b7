fn main() {
    let block = vec![1u8; 1 << 50];
    println!("{:p}", block.as_ptr());
}
