export const listUsers = () => [];
