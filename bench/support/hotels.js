// NLU++ hotels as a task: a set of intents, and typed slots.
import { z } from "zod";
import { defineTask } from "../../dist/index.js";

const INTENTS =
  `accesibility acknowledge affirm booking cancel_close_leave_freeze change check_in check_out deny dont_know
  end_call existing greet gym handoff housekeeping how how_long how_much less_lower_before limits lost_stolen
  make_open_apply_setup_get_activate more_higher_after new parking pets refund repeat request_info restaurant
  room_ammenities room_service spa swimming_pool thank when why wifi wrong_notworking_notshowing`.split(/\s+/);

const text = z.string();
const count = z.number();
const SLOTS = {
  date: text,
  date_from: text,
  date_to: text,
  date_period: text,
  time: text,
  time_from: text,
  time_to: text,
  time_period: text,
  rooms: count,
  people: count,
  adults: count,
  kids: count,
  number: count,
  person_name: text,
};

const padded = (...numbers) => numbers.map((number) => String(number).padStart(2, "0"));

/** A row's slots as the task asks for them, in the schema's order. */
export function slotsOf(slots) {
  const typed = ({ text, value = text }) => {
    if (typeof value !== "object") return value;
    return "day" in value
      ? padded(value.year, value.month, value.day).join("-")
      : padded(value.hour, value.minute).join(":");
  };
  return Object.fromEntries(Object.keys(SLOTS).flatMap((name) => (slots[name] ? [[name, typed(slots[name])]] : [])));
}

export default defineTask({
  name: "hotels",
  instructions:
    "List the intents of this message to a hotel, which may be none, and only the slots that it gives. Today is Tuesday 2022-03-15. Write a date as YYYY-MM-DD, a time as HH:MM, and a period in the message's own words.",
  answer: z.object({ intents: z.array(z.enum(INTENTS)), slots: z.object(SLOTS).partial() }),
});
