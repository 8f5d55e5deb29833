// Why a symbol cannot be used, by the server's `reason`: said to the player concerned, or said of them.

const REASONS = {
  no_minion: (they) => `${they} have no minion on the board`,
  no_site: (they) => `each area where ${they} have a minion has trouble or a building`,
  no_money: (they) => `${they} cannot afford it`,
  no_building: (they) => `${they} have no building`,
  no_minion_in_trouble: (they) => `${they} have no minion in an area with trouble`,
  no_card: (they) => `${they} have no other card`,
};

/** The server's own words, `why`, will do for a reason that speaks of nobody. */
export const reasonFor = (pronoun, { reason, why }) => REASONS[reason]?.(pronoun) ?? why;
