// A plan that was reached through a group has the group's token after its own.

export const group = /^#[\w-]+\.([\w-]{16,128})/.exec(location.hash)?.[1];
if (group) import("../group/trail.js").then(({ followGroup }) => followGroup(group));
