const live = [];
for (let i = 0; i < 2048; i++) live.push(new Array(1 << 17).fill(0.5));
