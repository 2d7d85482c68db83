// The order in which a group's plans are signed, and the links between its pages.

// The group's token rides after the plan's, so a reload keeps the way back and Wetink stores no place.
/** @param {MemberView} member @param {string} group */
export const pageOf = (member, group) => `/sign#${member.token}.${group}`;

// The first that waits to be signed after `from`, going round. A rejection is not asked again.
/** @param {MemberView[]} members @param {number} from */
export function nextAfter(members, from = -1) {
  const others = [...members.slice(from + 1), ...members.slice(0, Math.max(from, 0))];
  return others.find((member) => member.signable && member.stage === "to_sign");
}
