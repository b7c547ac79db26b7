const numbers = require("fs").readFileSync(0, "utf8").split(/\s+/).map(Number);
let at = 0;
for (let t = numbers[at++]; t > 0; t--) {
  const values = [];
  let unique = true, value = 0;
  for (let n = numbers[at++]; n > 0; n--) {
    const step = numbers[at++];
    if (step > 0 && step <= value) unique = false;
    values.push(value += step);
  }
  console.log(unique ? values.join(" ") : "-1");
}
