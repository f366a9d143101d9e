const buttons = document.querySelectorAll(".picker button");
const records = document.querySelectorAll("article");

buttons.forEach((button, chosen) => button.addEventListener("click", () => {
  buttons.forEach((other, index) => other.setAttribute("aria-pressed", index === chosen));
  records.forEach((record, index) => { record.hidden = index !== chosen; });
}));

for (const mark of document.querySelectorAll("mark[data-claims]")) {
  mark.addEventListener("click", () => {
    const all = mark.closest(".judged").querySelectorAll(".claim");
    const own = mark.dataset.claims.split(" ").map((index) => all[index]);
    const open = own.some((claim) => !claim.open);
    own.forEach((claim) => { claim.open = open; });
  });
}
