// The report's calculator. `MODEL`, `estimate` and `explanation` come from the browser script.

const MOST_RATINGS = 1e12;
const calculator = document.getElementById("calculator");
const field = (name) => calculator.querySelector(`[name="${name}"]`);
const written = (score) => score.toFixed(Number(calculator.dataset.decimals));

/** As in the page's tables: 0 and 100 only when it is exactly that. */
function writtenPercentile(value) {
  const rest = Math.min(value, 100 - value);
  if (rest > 0 && rest < 0.05) return value < 50 ? "<0.1" : ">99.9";
  return value.toFixed(rest > 0 && rest < 0.95 ? 1 : 0);
}

function fault(average, count) {
  const { low, high } = MODEL.scale;
  if (!Number.isInteger(count) || count < 0 || count > MOST_RATINGS) {
    return "Give the number of ratings as a whole number, from 0 to a trillion.";
  }
  const onScale = average >= low && average <= high;
  return count > 0 && !onScale ? `Give an average from ${low} to ${high}.` : null;
}

function update() {
  const average = field("average").valueAsNumber;
  const count = field("count").valueAsNumber;
  const problem = fault(average, count);
  const result = problem ? null : estimate(MODEL, average, count);
  field("score").value = result ? written(result.score) : "–";
  field("interval").value = result ? `${written(result.low)} to ${written(result.high)}` : "–";
  field("percentile").value = result ? writtenPercentile(result.percentile) : "–";
  field("explanation").value = problem ?? explanation(MODEL, average, count);
}

calculator.addEventListener("input", update);
update();
