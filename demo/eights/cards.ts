/** From 0 to 51, a suit at a time, with the ace first. */
export type Card = number;

export const SUITS = ["spades", "hearts", "clubs", "diamonds"];
export const RANKS = ["A", "2", "3", "4", "5", "6", "7", "8", "9", "10", "J", "Q", "K"];

export const suitOf = (card: Card) => Math.floor(card / 13);
export const rankOf = (card: Card) => card % 13;
export const isEight = (card: Card) => RANKS[rankOf(card)] === "8";

/** What a hand costs when someone else goes out: 50 for an eight, 10 for a picture, and otherwise the number. */
export const pointsIn = (hand: readonly Card[]) =>
  hand.reduce((sum, card) => sum + (isEight(card) ? 50 : Math.min(rankOf(card) + 1, 10)), 0);
