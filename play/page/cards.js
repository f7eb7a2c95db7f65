// Cards as elements. A card's name is its rank and suit, such as "TS"; a face-down one has none.

const RANK_WORDS = { A: "Ace", T: "10", J: "Jack", Q: "Queen", K: "King" };
const SUIT_WORDS = { S: "spades", H: "hearts", D: "diamonds", C: "clubs" };
const SVG = "http://www.w3.org/2000/svg";

export function spoken([rank, suit]) {
  return `${RANK_WORDS[rank] ?? rank} of ${SUIT_WORDS[suit]}`;
}

function suitSymbol(suit) {
  const svg = document.createElementNS(SVG, "svg");
  svg.appendChild(document.createElementNS(SVG, "use")).setAttribute("href", `#suit-${suit}`);
  return svg;
}

export function cardElement(name) {
  const card = document.createElement("div");
  card.className = name ? "card" : "card down";
  if (name) {
    const [rank, suit] = name;
    const corner = document.createElement("div");
    const pip = suitSymbol(suit);
    corner.className = "corner";
    corner.append(rank === "T" ? "10" : rank, suitSymbol(suit));
    pip.classList.add("pip");
    card.append(corner, pip);
    card.classList.toggle("court", "JQK".includes(rank));
    Object.assign(card.dataset, { name, suit });
  }
  return card;
}
