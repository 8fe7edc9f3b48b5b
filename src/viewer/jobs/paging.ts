/** How many lines a page of a table has. */
export const PAGE_ROWS = 100;
