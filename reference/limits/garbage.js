const live = new Array(100).fill(0).map(() => new Array(1 << 17).fill(0.5));
for (let i = 0; i < 500; i++) live[i % 100] = new Array(1 << 17).fill(0.5);
const depth = (n) => (n ? depth(n - 1) + 1 : 0);
console.log(depth(100042) % 1000);
