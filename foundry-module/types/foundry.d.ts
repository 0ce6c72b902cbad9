// Foundry's globals and documents, loosely: no published types cover dnd5e or core 14.

declare const game: any;
declare const Hooks: {
  on(name: string, listener: (...args: any[]) => unknown): number;
  once(name: string, listener: (...args: any[]) => unknown): number;
  off(name: string, id: number): void;
  call(name: string, ...args: unknown[]): boolean;
  callAll(name: string, ...args: unknown[]): void;
  events: Record<string, unknown[]>;
};
declare const CONFIG: any;
declare const CONST: any;
declare const ui: any;
declare const foundry: any;
declare const canvas: any;
declare const dnd5e: any;
declare const ChatMessage: any;
declare const Roll: any;
declare function fromUuid(uuid: string, options?: object): Promise<any>;
declare function fromUuidSync(uuid: string, options?: object): any;

type Actor = any;
type Item = any;
type Activity = any;
type ActiveEffect = any;
type Message = any;
type Token = any;
type FoundryUser = any;
