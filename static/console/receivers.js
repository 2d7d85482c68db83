export function startReceivers() {}
